import type { Etcd3 } from 'etcd3';
import { FormicaryError } from '../../base/errors.js';
import { compact } from '../etcd/compaction.js';
import { Etcd, reasonOf } from '../etcd/connection.js';
import { LiveTasks } from '../etcd/live-tasks.js';
import { Archive } from '../postgres/archive.js';
import { NO_SUCH_TABLE, Postgres } from '../postgres/database.js';
import { type ClusterOptions, prefixOf } from './cluster.js';
import { refuseMismatch } from './copier.js';
import { patiently } from './patience.js';
import { listServers, type Server } from './servers.js';

export type MemberStatus = { endpoint: string } & (
  | { role: 'leader' | 'follower' | 'leaderless'; term: number; version: string; bytes: number }
  | { role: 'down'; reason: string }
);

export interface ClusterStatus {
  /** Why tasks cannot commit. Empty if they can. */
  problems: string[];
  /** What will stop commits later, unless it is mended. */
  warnings: string[];
  etcd: MemberStatus[];
  postgres: { address: string; version?: string; bytes?: number };
  servers: Server[];
  /** By status. */
  tasks: Record<string, number>;
}

/** Reports on whatever answers. It changes nothing, and needs no signing key. */
export async function clusterStatus(options: ClusterOptions): Promise<ClusterStatus> {
  const etcd = await Etcd.open(options.etcd);
  const postgres = new Postgres(options.postgres);
  const problems: string[] = [];
  const warnings: string[] = [];

  const noting = <Result>(work: Promise<Result>, list = problems) =>
    work.catch((error) => {
      if (!(error instanceof FormicaryError)) throw error;
      if (error.fields.state !== NO_SUCH_TABLE) list.push(error.message);
      return undefined;
    });

  try {
    const [database, hasQuorum] = await Promise.all([
      noting(describeDatabase(postgres)),
      noting(probe(etcd)),
    ]);
    const members = await Promise.all(
      etcd.members.map(({ endpoint, client }) => memberStatus(endpoint, client)),
    );
    const tasks = database && (await noting(countTasks(postgres)));
    const servers = tasks && hasQuorum && (await noting(serversOf(etcd, postgres)));
    if (hasQuorum && options.compact)
      await noting(
        patiently(() => compact(etcd, 0)),
        warnings,
      );

    return {
      problems,
      warnings,
      etcd: members,
      postgres: { address: postgres.name, ...database },
      servers: servers ?? [],
      tasks: tasks ?? {},
    };
  } finally {
    etcd.close();
    await postgres.close();
  }
}

async function memberStatus(endpoint: string, client: Etcd3): Promise<MemberStatus> {
  try {
    const { header, leader, raftTerm, version, dbSize } = await client.maintenance.status();
    const role = leader === header.member_id ? 'leader' : leader === '0' ? 'leaderless' : 'follower';
    return { endpoint, role, term: Number(raftTerm), version, bytes: Number(dbSize) };
  } catch (error) {
    return { endpoint, role: 'down', reason: reasonOf(error, client) };
  }
}

/** A read succeeds only through a majority. A failed one turns to the next member. */
async function probe(etcd: Etcd): Promise<true> {
  await patiently(() => etcd.get('formicary/'));
  return true;
}

async function describeDatabase(postgres: Postgres) {
  const [database] = await postgres.query<{ version: string; bytes: number }>(
    `SELECT split_part(current_setting('server_version'), ' ', 1) AS version,
            pg_database_size(current_database()) AS bytes`,
  );
  return database;
}

async function countTasks(postgres: Postgres): Promise<Record<string, number>> {
  const rows = await postgres.query<{ status: string; count: number }>(
    'SELECT status, count(*) FROM formicary.tasks GROUP BY status ORDER BY status',
  );
  return Object.fromEntries(rows.map(({ status, count }) => [status, count]));
}

async function serversOf(etcd: Etcd, postgres: Postgres): Promise<Server[]> {
  const archive = new Archive(postgres.query);
  const pairing = await archive.pairing();
  if (!pairing) return [];

  await refuseMismatch(new LiveTasks(etcd, prefixOf(pairing)), archive);
  return listServers(etcd, prefixOf(pairing));
}
