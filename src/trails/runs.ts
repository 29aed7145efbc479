import { compareText } from '../base/collections.js';
import type { StoredRun } from './facts.js';
import { isId } from './inputs.js';
import type { StoredEntry } from './store.js';

/** The least that a time in milliseconds can be raised by and still differ. */
const INSTANT = 0.001;

export type LoggedRun = StoredRun & { user: string | undefined };

export function byTimeThenId(a: Pick<StoredRun, 'at' | 'id'>, b: Pick<StoredRun, 'at' | 'id'>): number {
  return a.at - b.at || compareText(a.id, b.id);
}

/**
 * The runs among `entries` in the order they are folded, with later verdicts applied. A live run is never
 * earlier than the live one logged before it, so processes whose clocks disagree do not rewrite the past.
 */
export function runsIn(
  entries: readonly StoredEntry[],
  liveSince = -Infinity,
): { runs: LoggedRun[]; lastLiveAt: number } {
  const runs = new Map<string | undefined, LoggedRun>();
  let lastLiveAt = liveSince;

  for (const { fact, task, user } of entries) {
    if (fact.type === 'run') {
      if (!fact.dated) lastLiveAt = Math.max(fact.run.at, lastLiveAt + INSTANT);
      runs.set(task, { ...fact.run, at: fact.dated ? fact.run.at : lastLiveAt, user });
    }

    const judged = runs.get(task);
    if (fact.type === 'verdict' && judged) Object.assign(judged, { outcome: fact.outcome, basis: 'verdict' });
  }
  return { runs: [...runs.values()].sort(byTimeThenId), lastLiveAt };
}

export function unusedOf(
  loaded: readonly string[],
  calls: readonly { capability: string }[],
): string[] | undefined {
  const unused = [...new Set(loaded)].filter(
    (id) => isId(id) && !calls.some(({ capability }) => capability === id),
  );
  return unused.length ? unused : undefined;
}
