import { type KeyObject, randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { FormicaryError } from '../../base/errors.js';
import { fingerprint } from '../../council/evidence/seal.js';
import { Etcd, type EtcdOptions } from '../etcd/connection.js';
import { LiveTasks } from '../etcd/live-tasks.js';
import { Membership } from '../etcd/membership.js';
import { Archive, councilFormat, type Pairing } from '../postgres/archive.js';
import { Postgres, type PostgresOptions } from '../postgres/database.js';
import { loadSigningKey } from '../sqlite/signing-key.js';
import { Copier } from './copier.js';
import { patiently } from './patience.js';

export interface ClusterOptions {
  etcd: EtcdOptions;
  postgres: PostgresOptions;
  /** Made on first use, unless the cluster already has a key. */
  keyFile: string;
  leaseSeconds: number;
  takeOverSeconds: number;
  compact: boolean;
}

/** One process's connections to both stores. */
export interface Cluster {
  etcd: Etcd;
  live: LiveTasks;
  /** Of its keys in etcd. */
  prefix: string;
  /** The processes that own tasks. */
  owners: Membership;
  postgres: Postgres;
  archive: Archive;
  copier: Copier;
  key: KeyObject;
  close(): Promise<void>;
}

/** The first process to connect sets both stores up. */
export async function connectCluster(options: ClusterOptions): Promise<Cluster> {
  const etcd = await Etcd.open(options.etcd);
  const postgres = new Postgres(options.postgres, councilFormat);
  const close = () => {
    etcd.close();
    return postgres.close();
  };

  try {
    const { pairing, key } = await patiently(() => pair(postgres, options.keyFile));
    const prefix = prefixOf(pairing);
    const live = new LiveTasks(etcd, prefix);
    if (pairing.copied === 0) await patiently(() => live.setUp());

    return {
      etcd,
      live,
      prefix,
      owners: new Membership(etcd, { prefix: `${prefix}owners/`, leaseSeconds: options.leaseSeconds }),
      postgres,
      archive: new Archive(postgres.query),
      copier: new Copier(live, postgres, key, pairing),
      key,
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

/** The database names its keys in etcd, so that several clusters can share one etcd and never meet. */
export function prefixOf({ generation }: Pairing): string {
  return `formicary/${generation}/`;
}

export function newGeneration(): string {
  return randomBytes(4).toString('hex');
}

async function pair(postgres: Postgres, keyFile: string): Promise<{ pairing: Pairing; key: KeyObject }> {
  const pairing = await new Archive(postgres.query).pairing();

  if (!pairing) {
    await postgres.query(
      'INSERT INTO formicary.cluster (generation, copied, key) VALUES ($1, 0, $2) ON CONFLICT DO NOTHING',
      [newGeneration(), fingerprint(loadSigningKey(keyFile))],
    );
    return pair(postgres, keyFile);
  }

  const key = existsSync(keyFile) ? loadSigningKey(keyFile) : undefined;
  if (key && fingerprint(key) === pairing.key) return { pairing, key };

  const found = key ? `holds key ${fingerprint(key)}` : 'does not exist';
  throw new FormicaryError(
    'invalid_key',
    `The cluster signs with key ${pairing.key}, and ${keyFile} ${found}.`,
    'Copy the key file from the server that started first, or name it in cluster.signingKey.',
    { file: keyFile },
  );
}
