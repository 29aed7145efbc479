import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { SqliteWorkStore } from '../../stores/sqlite/work-store.js';
import { ensureDataDir, type Project } from '../../system/locate.js';
import { Items } from '../../work/items.js';
import type { TranscriptEntry } from '../../work/ports/store.js';
import { clusterOptionsFor } from '../cluster-settings.js';
import { hasEarlierWork } from './earlier-work.js';
import { openSources, type Sources } from './sources.js';

export interface WorkOptions {
  /** With `false`, a project that has no store yet gets none. */
  create?: boolean;
  /** Whether the caller is an agent, where the environment does not say. */
  isAgent?: boolean;
  onNote?(text: string): void;
  /** Called with each entry that this process adds to an item's transcript. */
  onEntry?(id: string, entry: TranscriptEntry): void;
}

/** What every operation of `work` is given: a project's items, and the way to its backlog and repository. */
export interface ProjectWork {
  project: Project;
  items: Items;
  /** The project's id in the cluster, where that carries its work. */
  sharedId?: string;
  note(text: string): void;
  /** Opened afresh at each call, so that a server follows the settings. */
  openSources(): Promise<Sources>;
  close(): Promise<void>;
}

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
