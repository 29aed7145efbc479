import { FormicaryError } from '../../base/errors.js';
import type { Etcd } from '../etcd/connection.js';
import { Membership, whoIsPresent } from '../etcd/membership.js';
import { type ClusterOptions, connectCluster } from './cluster.js';
import { patiently } from './patience.js';

/** What a server tells the others of itself. */
export interface ServerReport {
  url: string;
  version: string;
  startedAt: number;
  health: 'up' | 'draining' | 'down';
  runningTasks: number;
}

export type Server = ServerReport & { id: string };

export interface Seat {
  /** This server is among them even while its lease has lapsed. */
  list(): Promise<(Server & { self: boolean })[]>;
  /** Rejects, with the reason, unless both stores answer. */
  checkReady(): Promise<void>;
  leave(): Promise<void>;
}

/** Lists this process among the cluster's servers. */
export async function joinServers(options: ClusterOptions, report: () => ServerReport): Promise<Seat> {
  const { etcd, prefix, copier, archive, close } = await connectCluster(options);
  const { leaseSeconds } = options;
  const membership = new Membership(etcd, { prefix: `${prefix}servers/`, leaseSeconds, describe: report });
  const leave = () => membership.leave().then(close);

  await patiently(() => membership.join()).catch(async (error) => {
    await leave();
    throw error;
  });

  return {
    async list() {
      const peers = (await listServers(etcd, prefix)).filter(({ id }) => id !== membership.me);
      const all = [...peers, { ...report(), id: membership.me }].sort((a, b) => a.startedAt - b.startedAt);
      return all.map((server) => ({ ...server, self: server.id === membership.me }));
    },

    async checkReady() {
      await Promise.all([copier.catchUp(), archive.pairing()]);
    },

    leave,
  };
}

export function listServers(etcd: Etcd, prefix: string): Promise<Server[]> {
  return patiently(() => whoIsPresent<ServerReport>(etcd, `${prefix}servers/`));
}

export async function refuseWhileServing(etcd: Etcd, prefix: string): Promise<void> {
  const names = (await listServers(etcd, prefix)).map(({ id }) => id);
  if (names.length === 0) return;

  throw new FormicaryError('cluster_in_use', `Servers are running: ${names.join(', ')}.`, 'Stop them first.');
}
