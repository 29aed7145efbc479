import { hostname } from 'node:os';
import { join } from 'node:path';
import { ensureDataDir, type Project } from '../project/locate.js';
import { SqliteTokenStore } from '../stores/sqlite/token-store.js';
import type { TokenStore } from '../stores/tokens/store.js';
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

export async function openTokenStore(project: Project): Promise<TokenStore> {
  return new SqliteTokenStore(join(ensureDataDir(project), 'tokens.db'));
}

/** `report` may be called at any time, and gives the server's present state. */
export async function openBackend(project: Project, report: () => NodeReport): Promise<Backend> {
  const tokens = await openTokenStore(project);

  return {
    tokens,
    nodes: async () => [{ id: hostname(), self: true, ...report() }],
    checkReady: async () => void (await tokens.find('')),
    close: () => tokens.close(),
  };
}
