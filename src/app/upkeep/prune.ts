import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { DAY_MS } from '../../base/time.js';
import { type PrunedTasks, pruneTasks } from '../../council/evidence/prune.js';
import { SqliteCouncilStore } from '../../stores/sqlite/council-store.js';
import { shrinkStore } from '../../stores/sqlite/upkeep.js';
import type { Project } from '../../system/locate.js';
import { councilFile } from '../stores.js';
import { hasWork, withWork } from '../work/open-work.js';
import { refuseCluster, storesIn } from './files.js';
import { type PrunedWork, type Pruning, pruneWork } from './prune-work.js';

export interface PruneResult extends Omit<PrunedWork, 'spared'> {
  before: number;
  tasks: number;
  /** Of stores, made before their format was upgraded. */
  copies: number;
  unverified: PrunedTasks['unverified'];
}

const NO_WORK: PrunedWork = { transcripts: 0, attempts: 0, folders: 0, spared: new Set() };

/**
 * Removes the bulk of what was finished over `days` ago. The ledger, the seals and the items' own logs stay, and so
 * reputation, verification and the report do not change.
 */
export async function prune(
  project: Project,
  { days, isDryRun }: { days: number; isDryRun: boolean },
): Promise<PruneResult> {
  refuseCluster(project, 'Only the stores in .formicary/ can be pruned.');
  const pruning = { before: Date.now() - days * DAY_MS, isDryRun };

  // Files go first. On a full disk, that makes the room which a store needs to delete anything.
  const copies = pruneCopies(project, pruning);
  const { spared, ...work } = hasWork(project)
    ? await withWork(project, {}, (opened) => pruneWork(opened, pruning))
    : NO_WORK;
  const { count: tasks, unverified } = await pruneCouncil(project, spared, pruning);

  if (!isDryRun && work.transcripts > 0) shrinkStore(join(project.dataDir, 'work.db'));
  if (!isDryRun && tasks > 0) shrinkStore(councilFile(project));
  return { before: pruning.before, tasks, ...work, copies, unverified };
}

async function pruneCouncil(
  project: Project,
  spared: ReadonlySet<string>,
  pruning: Pruning,
): Promise<PrunedTasks> {
  if (!existsSync(councilFile(project))) return { count: 0, unverified: [] };

  const store = new SqliteCouncilStore(councilFile(project));
  try {
    store.checkKey();
    return await pruneTasks(store, { ...pruning, spared, now: Date.now() });
  } finally {
    await store.close();
  }
}

function pruneCopies(project: Project, { before, isDryRun }: Pruning): number {
  const stores = storesIn(project);
  const copies = (stores.length > 0 ? readdirSync(project.dataDir) : [])
    .filter((name) => stores.includes(/^(.*)\.format-\d+\.\d+\.backup$/.exec(name)?.[1] ?? ''))
    .map((name) => join(project.dataDir, name))
    .filter((file) => statSync(file).mtimeMs < before);

  if (!isDryRun) for (const file of copies) rmSync(file);
  return copies.length;
}
