import { hostname } from 'node:os';
import { join } from 'node:path';
import { clusterOptionsFor } from '../app/cluster-settings.js';
import { SqliteTokenStore } from '../stores/sqlite/token-store.js';
import type { TokenStore } from '../stores/tokens/store.js';
import { ensureDataDir, type Project } from '../system/locate.js';
import type { ServerNode } from './api/fleet-shapes.js';

/** What a server knows of itself. */
export type NodeReport = Pick<ServerNode, 'url' | 'version' | 'startedAt' | 'health' | 'runningTasks'>;

/** What a server needs beyond the loop, and shares with the other servers of its project. */
export interface Backend {
  tokens: TokenStore;
  /** This server and its peers. */
  nodes(): Promise<ServerNode[]>;
  /** Resolves if the stores answer now. Otherwise it rejects with the reason. */
  checkReady(): Promise<void>;
  close(): Promise<void>;
}

export function tokensFile({ dataDir }: Project): string {
  return join(dataDir, 'tokens.db');
}

export async function openTokenStore(project: Project): Promise<TokenStore> {
  const cluster = clusterOptionsFor(project);
  ensureDataDir(project);
  if (!cluster) return new SqliteTokenStore(tokensFile(project));

  const { PostgresTokenStore } = await import('../stores/postgres/token-store.js');
  return new PostgresTokenStore(cluster.postgres);
}

/** `report` may be called at any time, and gives the server's present state. */
export async function openBackend(project: Project, report: () => NodeReport): Promise<Backend> {
  const tokens = await openTokenStore(project);
  const cluster = clusterOptionsFor(project);

  if (cluster) {
    const { joinServers } = await import('../stores/cluster/servers.js');
    const { list, checkReady, leave } = await joinServers(cluster, report);
    return { tokens, nodes: list, checkReady, close: () => leave().finally(() => tokens.close()) };
  }

  return {
    tokens,
    nodes: async () => [{ id: hostname(), self: true, ...report() }],
    checkReady: async () => void (await tokens.find('')),
    close: () => tokens.close(),
  };
}
