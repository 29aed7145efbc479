import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { SqliteWorkStore } from '../../stores/sqlite/work-store.js';
import { ensureDataDir, type Project } from '../../system/locate.js';
import { Items } from '../../work/items.js';
import { clusterOptionsFor } from '../cluster-settings.js';
import { hasEarlierWork } from './earlier-work.js';
import type { ProjectWork, WorkOptions } from './project-work.js';
import { openSources } from './sources.js';

export function hasWork(project: Project): boolean {
  return existsSync(workFile(project)) || hasEarlierWork(project);
}

export async function openWork(project: Project, options: WorkOptions = {}): Promise<ProjectWork> {
  const { create = true, isAgent, onNote = () => {}, onEntry } = options;
  const cluster = clusterOptionsFor(project);
  const isStored = create || cluster || hasWork(project);
  if (isStored) ensureDataDir(project);

  const store = new SqliteWorkStore(isStored ? workFile(project) : ':memory:', onEntry);
  const work: ProjectWork = {
    project,
    items: new Items(store, Date.now),
    note: onNote,
    close: () => store.close(),
    openSources: () => openSources(project, { agent: isAgent }),
  };

  if (hasEarlierWork(project)) await (await import('./migration.js')).migrate(project, work.items);
  return cluster ? (await import('./cluster/cluster-work.js')).onCluster(work, cluster, options) : work;
}

export async function withWork<Result>(
  project: Project,
  options: WorkOptions,
  use: (work: ProjectWork) => Promise<Result>,
): Promise<Result> {
  const work = await openWork(project, options);
  try {
    return await use(work);
  } finally {
    await work.close();
  }
}

function workFile({ dataDir }: Project): string {
  return join(dataDir, 'work.db');
}
