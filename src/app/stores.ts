import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Records } from '../council/records.js';
import type { CouncilStore } from '../council/store.js';
import { SqliteCouncilStore } from '../stores/sqlite/council-store.js';
import { ensureDataDir, type Project } from '../system/locate.js';
import { clusterOptionsFor, isClustered } from './cluster-settings.js';
import { teammatesAttempts } from './team-record.js';

export function councilFile({ dataDir }: Project): string {
  return join(dataDir, 'council.db');
}

export function hasCouncilStore(project: Project): boolean {
  return isClustered(project) || existsSync(councilFile(project));
}

export async function openCouncilStore(project: Project): Promise<CouncilStore> {
  const cluster = clusterOptionsFor(project);
  ensureDataDir(project);
  if (!cluster) return new SqliteCouncilStore(councilFile(project));

  const { openClusterStore } = await import('../stores/cluster/council-store.js');
  return openClusterStore(cluster);
}

/** Throws if the embedded store has seals, and the key that made them is missing. A cluster checks as it connects. */
export async function checkSigningKey(project: Project): Promise<void> {
  if (isClustered(project) || !existsSync(councilFile(project))) return;

  const store = new SqliteCouncilStore(councilFile(project));
  try {
    store.checkKey();
  } finally {
    await store.close();
  }
}

/** Reads what the project's council has stored. It starts no agent and creates no store. */
export async function withRecords<Result>(
  project: Project,
  read: (records: Records) => Promise<Result>,
): Promise<Result> {
  const store = hasCouncilStore(project)
    ? await openCouncilStore(project)
    : new SqliteCouncilStore(':memory:');

  try {
    return await read(new Records(store, Date.now, () => teammatesAttempts(project)));
  } finally {
    await store.close();
  }
}
