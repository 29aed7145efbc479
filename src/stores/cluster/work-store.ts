import { createCipheriv, createDecipheriv, hkdfSync, randomBytes, randomUUID } from 'node:crypto';
import { MINUTE_MS } from '../../base/time.js';
import { Queues } from '../../trails/queues.js';
import type { ItemEvent } from '../../work/item.js';
import type { TranscriptEntry, WorkStore } from '../../work/ports/store.js';
import { Locks } from '../etcd/locks.js';
import { Membership } from '../etcd/membership.js';
import { Postgres, type Query } from '../postgres/database.js';
import { projectNamed, WorkLogs, workFormat } from '../postgres/work-logs.js';
import { type Cluster, type ClusterOptions, connectCluster } from './cluster.js';
import { patiently } from './patience.js';

/** The holder of a lock may have a paid result in hand, so it waits this long for PostgreSQL to come back. */
const HOLDER_PATIENCE_MS = 10 * MINUTE_MS;

const CIPHER = 'aes-256-gcm';
const [NONCE_BYTES, TAG_BYTES] = [12, 16];

export interface WorkStoreOptions {
  /** The same in every clone of one project. */
  project: string;
  machine: string;
  /** This clone's own store, which keeps its processes apart. It is closed with this one. */
  local: WorkStore;
  onEntry?(id: string, entry: TranscriptEntry): void;
}

export async function openClusterWorkStore(
  options: ClusterOptions,
  own: WorkStoreOptions,
): Promise<ClusterWorkStore> {
  const cluster = await connectCluster(options);
  const postgres = new Postgres(options.postgres, workFormat);

  try {
    const id = await projectNamed(postgres.patientQuery, own.project);
    return new ClusterWorkStore({ cluster, postgres, id, leaseSeconds: options.takeOverSeconds }, own);
  } catch (error) {
    await Promise.all([cluster.close(), postgres.close()]);
    throw error;
  }
}

/** The items of one project for all its machines: logs and commits in PostgreSQL, and locks in etcd. */
export class ClusterWorkStore implements WorkStore {
  /** Random, and the same on every machine. */
  readonly projectId: string;

  readonly #cluster: Cluster;
  readonly #postgres: Postgres;
  readonly #own: WorkStoreOptions;
  readonly #logs: WorkLogs;
  readonly #workers: Membership;
  readonly #locks: Locks;
  readonly #bundleKey: Buffer;
  readonly #entries = new Queues();
  #locksHeld = 0;

  constructor(
    shared: { cluster: Cluster; postgres: Postgres; id: string; leaseSeconds: number },
    own: WorkStoreOptions,
  ) {
    const { cluster, postgres, id, leaseSeconds } = shared;
    const { etcd, prefix, key } = cluster;
    const { machine } = own;
    const query: Query = (sql, values) =>
      patiently(() => postgres.query(sql, values), this.#locksHeld > 0 ? HOLDER_PATIENCE_MS : undefined);

    this.projectId = id;
    this.#cluster = cluster;
    this.#postgres = postgres;
    this.#own = own;
    this.#logs = new WorkLogs(query, id);
    this.#workers = new Membership(etcd, { prefix: `${prefix}workers/`, leaseSeconds });
    this.#locks = new Locks(etcd, this.#workers, { prefix: `${prefix}locks/${id}/`, machine });
    this.#bundleKey = Buffer.from(
      hkdfSync('sha256', key.export({ type: 'pkcs8', format: 'der' }), id, 'bundles', 32),
    );
  }

  async append(id: string, expectedSeq: number, events: readonly ItemEvent[]): Promise<boolean> {
    if (!(await this.#logs.append(id, expectedSeq, events, randomUUID()))) return false;

    const draft = events.findLast((event) => event.type === 'drafted');
    if (draft) await this.#logs.dropReplacedBundles(id, draft);
    return true;
  }

  readSince(position: number) {
    return this.#logs.readSince(position);
  }

  history(id: string): Promise<ItemEvent[]> {
    return this.#logs.history(id);
  }

  async transcribe(id: string, entry: TranscriptEntry): Promise<void> {
    await this.#entries.run(id, () => this.#logs.transcribe(id, entry));
    this.#own.onEntry?.(id, entry);
  }

  /** Adds entries that were written before, and tells nobody of them. */
  async copyTranscript(id: string, entries: readonly TranscriptEntry[]): Promise<void> {
    for (const entry of entries) await this.#logs.transcribe(id, entry);
  }

  transcript(id: string, position: number, limit: number) {
    return this.#logs.transcript(id, position, limit);
  }

  async latestEntry(id: string): Promise<TranscriptEntry | undefined> {
    return (await this.transcript(id, -1, 1))[0];
  }

  lock(name: string): (() => void) | undefined {
    return this.#own.local.lock(name);
  }

  async lockAmongMachines(name: string): Promise<(() => void) | undefined> {
    const unlock = await this.#locks.take(name);
    if (!unlock) return undefined;

    this.#locksHeld += 1;
    return () => {
      this.#locksHeld -= 1;
      unlock();
    };
  }

  isLockedElsewhere(name: string): Promise<boolean> {
    return this.#locks.isHeldElsewhere(name);
  }

  hasBundle(id: string, commit: string): Promise<boolean> {
    return this.#logs.hasBundle(id, commit);
  }

  /** Edits that no check has seen yet may hold a secret, so the database and its backups get them only encrypted. */
  putBundle(id: string, kept: { commit: string; ref: string }, bundle: Buffer): Promise<void> {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.#bundleKey, nonce);
    const sealed = Buffer.concat([nonce, cipher.update(bundle), cipher.final(), cipher.getAuthTag()]);

    return this.#logs.putBundle(id, kept, sealed);
  }

  async bundle(id: string, commit: string): Promise<Buffer | undefined> {
    const sealed = await this.#logs.bundle(id, commit);
    if (!sealed) return undefined;

    const decipher = createDecipheriv(CIPHER, this.#bundleKey, sealed.subarray(0, NONCE_BYTES));
    decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
  }

  async close(): Promise<void> {
    await this.#workers.leave();
    await Promise.all([this.#cluster.close(), this.#postgres.close(), this.#own.local.close()]);
  }
}
