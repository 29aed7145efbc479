import { FormicaryError } from '../../base/errors.js';
import { minuteOf } from '../../base/time.js';
import type { LedgerEntry } from '../ledger/entries.js';

/**
 * The one event of a task whose record was pruned. It has a seal of its own, so nobody without the key can pass a
 * deletion off as pruning. The task's earlier seals stay in the chain, and its entries in the ledger.
 */
export interface Pruned {
  type: 'pruned';
  at: number;
  /** The entries that each earlier seal vouched for. */
  lessons: LedgerEntry[][];
}

export function prunedIn([first]: readonly { type: string }[]): Pruned | undefined {
  return first?.type === 'pruned' ? (first as Pruned) : undefined;
}

/** To every caller it is a task that does not exist, except that its id stays taken. */
export function refusePruned(taskId: string, events: readonly { type: string }[]): void {
  const pruned = prunedIn(events);
  if (!pruned) return;

  const cause = `Task "${taskId}" was pruned at ${minuteOf(pruned.at)}.`;
  const remedy = 'Its record is in any earlier backup. A new task needs another id.';
  throw new FormicaryError('unknown_task', cause, remedy, { taskId, prunedAt: pruned.at });
}
