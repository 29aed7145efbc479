import { existsSync, readdirSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { SqliteWorkStore } from '../../stores/sqlite/work-store.js';
import { gitPlaceOf } from '../../system/checkout.js';
import type { Git } from '../../system/git.js';
import { attemptInView, type Item, isOver } from '../../work/item.js';
import { effectsOf } from '../../work/step.js';
import { NAME_LENGTH, NOTE, removeFolder } from '../../work/workspaces/workspaces.js';
import type { ProjectWork } from '../work/project-work.js';
import { homeOfWorkspaces } from '../work/wiring.js';

export interface Pruning {
  before: number;
  isDryRun: boolean;
}

export interface PrunedWork {
  transcripts: number;
  /** Refs to attempts that were not delivered. */
  attempts: number;
  folders: number;
  /** The council's tasks that belong to items which stay. */
  spared: Set<string>;
}

export async function pruneWork(work: ProjectWork, pruning: Pruning): Promise<PrunedWork> {
  const { project, items } = work;
  const place = await gitPlaceOf(project.root);
  const folders = await pruneFolders(work, homeOfWorkspaces(work, { place }), pruning);
  const result = { transcripts: 0, attempts: 0, folders, spared: new Set<string>() };

  for (const seen of await items.all()) {
    const unlock = isFinished(seen, pruning) ? await items.tryLock(seen.id) : undefined;
    try {
      const item = await items.get(seen.id);

      if (unlock && isFinished(item, pruning)) {
        result.attempts += await pruneAttempts(place.git, item, pruning);
        result.transcripts += await pruneTranscript(work, item, pruning);
      } else {
        for (const taskId of item.tasks) result.spared.add(taskId);
      }
    } finally {
      unlock?.();
    }
  }
  return result;
}

/** Over, and with nothing left to tell the council, the backlog or the forge. */
function isFinished(item: Item, { before }: Pruning): boolean {
  return isOver(item) && item.since < before && effectsOf(item).length === 0;
}

async function pruneTranscript(
  { items: { store } }: ProjectWork,
  { id }: Item,
  { isDryRun }: Pruning,
): Promise<number> {
  if (!(store instanceof SqliteWorkStore && (await store.latestEntry(id)))) return 0;

  if (!isDryRun) store.eraseTranscript(id);
  return 1;
}

/** What was delivered stays, for `review` to show. So do a dropped item's attempts, since no branch holds its work. */
async function pruneAttempts(git: Git, item: Item, { isDryRun }: Pruning): Promise<number> {
  if (item.state !== 'merged' || item.tasks.length === 0) return 0;

  const needed = new Set([attemptInView(item), ...item.deliveries].map((each) => each?.commit));
  const patterns = item.tasks.map((taskId) => `refs/formicary/${taskId}/attempt-*`);
  const refs = (await git.lines('for-each-ref', '--format=%(refname) %(objectname)', ...patterns)).filter(
    (line) => !needed.has(line.split(' ')[1]),
  );

  if (!isDryRun && refs.length > 0)
    await git.run(['update-ref', '--stdin'], { input: refs.map((line) => `delete ${line}\n`).join('') });
  return refs.length;
}

/** Workspaces that a killed process left, and cached set-ups. One with edits that are not yet kept is left to `work`. */
async function pruneFolders(
  { items }: ProjectWork,
  home: string,
  { before, isDryRun }: Pruning,
): Promise<number> {
  const oldIn = (parent: string) =>
    (existsSync(parent) ? readdirSync(parent) : []).filter(
      (name) => (statSync(join(parent, name), { throwIfNoEntry: false })?.mtimeMs ?? Infinity) < before,
    );

  let count = 0;
  const remove = async (folder: string) => {
    if (!isDryRun) await Promise.all([removeFolder(folder), rm(`${folder}.index`, { force: true })]);
    count += 1;
  };

  for (const name of oldIn(home).filter((each) => each.length === NAME_LENGTH)) {
    const unlock = items.store.lock(`folder.${name}`);
    try {
      if (unlock && !existsSync(join(home, name + NOTE))) await remove(join(home, name));
    } finally {
      unlock?.();
    }
  }

  // A set-up may be being copied into a workspace at any time that one is in use.
  const open = (await items.all()).filter((item) => !isOver(item));
  const isAtWork = (await Promise.all(open.map(({ id }) => items.isLocked(id)))).includes(true);
  for (const name of isAtWork ? [] : oldIn(join(home, 'set-ups'))) await remove(join(home, 'set-ups', name));
  return count;
}
