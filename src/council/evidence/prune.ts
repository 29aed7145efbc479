import { createPublicKey } from 'node:crypto';
import type { CouncilStore, Summary } from '../store.js';
import type { Pruned } from './pruned.js';
import { type Sealer, sealer } from './seal.js';
import { faultInTask } from './verify-task.js';

const PAGE = 500;

export interface PrunableStore extends CouncilStore {
  /** Replaces a task's events, and takes it off the list. False if it no longer has `expectedSeq` events. */
  prune(taskId: string, expectedSeq: number, pruned: Pruned, seal: Sealer): Promise<boolean>;
}

export interface PruneOptions {
  /** Only tasks that have not changed since. */
  before: number;
  now: number;
  /** Tasks that are over, and that something else still needs. */
  spared: ReadonlySet<string>;
  isDryRun?: boolean;
}

export interface PrunedTasks {
  count: number;
  /** Left as they are, since pruning would sign what was changed and destroy the proof. */
  unverified: { taskId: string; problem: string }[];
}

/** Removes the events of old tasks that are over. A task that runs, or waits for a person, stays. */
export async function pruneTasks(store: PrunableStore, options: PruneOptions): Promise<PrunedTasks> {
  const { before, now, spared, isDryRun } = options;
  const result: PrunedTasks = { count: 0, unverified: [] };

  for await (const { id, status, updatedAt } of everyTask(store)) {
    if (status === 'running' || status === 'escalated' || updatedAt >= before || spared.has(id)) continue;

    const key = store.signingKey();
    const fault = await faultInTask(store, id, createPublicKey(key));
    if (fault) {
      result.unverified.push({ taskId: id, problem: fault.problem });
      continue;
    }

    // An outcome may have been reported since the list was read.
    const events = await store.readSince(id, 0);
    if (events.at(-1)?.type !== 'learned' || events.at(-1)?.at !== updatedAt) continue;

    const lessons = events.flatMap((event) => (event.type === 'learned' ? [event.entries] : []));
    const pruned: Pruned = { type: 'pruned', at: now, lessons };
    if (isDryRun || (await store.prune(id, events.length, pruned, sealer(id, [pruned], key))))
      result.count += 1;
  }
  return result;
}

async function* everyTask(store: CouncilStore): AsyncGenerator<Summary> {
  let page = await store.list({ limit: PAGE });
  while (page.length > 0) {
    yield* page;
    page = await store.list({ limit: PAGE, before: page.at(-1)?.number });
  }
}
