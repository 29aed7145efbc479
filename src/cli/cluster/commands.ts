import type { Subcommand } from '../command.js';

export const clusterCommands: Record<string, Subcommand> = {
  cluster: {
    summary: 'Check or recover a cluster on etcd and PostgreSQL',
    load: () => import('./cluster.js'),
  },
  migrate: { summary: "Move this project's records into the cluster", load: () => import('./migrate.js') },
};
