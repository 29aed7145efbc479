import { FormicaryError } from '../../base/errors.js';
import { Etcd, rangeOf } from '../etcd/connection.js';
import { LiveTasks } from '../etcd/live-tasks.js';
import { Archive, councilFormat } from '../postgres/archive.js';
import { Postgres } from '../postgres/database.js';
import { type ClusterOptions, newGeneration, prefixOf } from './cluster.js';
import { refuseMismatch } from './copier.js';
import { patiently } from './patience.js';
import { refuseWhileServing } from './servers.js';

export type Recovery = { kind: 'not_needed' } | { kind: 'recovered'; running: number };

/** Where the stores disagree, takes PostgreSQL for the truth, and starts afresh in etcd. Running tasks lose their owners. */
export async function recoverCluster(options: ClusterOptions): Promise<Recovery> {
  const etcd = await Etcd.open(options.etcd);
  const postgres = new Postgres(options.postgres, councilFormat);
  const archive = new Archive(postgres.patientQuery);

  try {
    const pairing = await archive.pairing();
    if (!pairing) return { kind: 'not_needed' };

    const prefix = prefixOf(pairing);
    if (await doAgree(new LiveTasks(etcd, prefix), archive)) return { kind: 'not_needed' };

    await refuseWhileServing(etcd, prefix);
    await patiently(() => etcd.call((client) => client.kv.deleteRange(rangeOf(prefix))));
    await postgres.query('UPDATE formicary.cluster SET generation = $1, copied = 0', [newGeneration()]);

    return { kind: 'recovered', running: (await archive.running()).length };
  } finally {
    etcd.close();
    await postgres.close();
  }
}

async function doAgree(live: LiveTasks, archive: Archive): Promise<boolean> {
  try {
    await patiently(() => refuseMismatch(live, archive));
    return true;
  } catch (error) {
    if (error instanceof FormicaryError && error.code === 'store_mismatch') return false;
    throw error;
  }
}
