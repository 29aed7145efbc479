import { compareText } from '../base/collections.js';
import { DAY_MS } from '../base/time.js';
import type { StoredRun } from './facts.js';
import { isId } from './inputs.js';
import type { StoredEntry } from './store.js';

/** The least that a time in milliseconds can be raised by and still differ. */
const INSTANT = 0.001;

/** A place in a stream of runs, from which it can be read on. */
export interface Cursor {
  afterSeq: number;
  lastLiveAt: number;
}

export const LOG_START: Cursor = { afterSeq: 0, lastLiveAt: -Infinity };

export interface LoggedRun extends StoredRun {
  user: string | undefined;
  /** Just before its entry. */
  cursor: Cursor;
}

export function byTimeThenId(a: Pick<StoredRun, 'at' | 'id'>, b: Pick<StoredRun, 'at' | 'id'>): number {
  return a.at - b.at || compareText(a.id, b.id);
}

/**
 * The runs among `entries` in the order they are folded, with later verdicts applied. A live run follows the live
 * one logged before it, so that clocks which differ a little do not rewrite the past. Where they differ by over
 * a day, one is wrong, and the run keeps its own time: a single run from the future must not stop all clocks.
 */
export function runsIn(
  entries: readonly StoredEntry[],
  from = LOG_START,
): { runs: LoggedRun[]; end: Cursor } {
  const runs = new Map<string | undefined, LoggedRun>();
  let { lastLiveAt } = from;

  for (const { fact, task, user, seq } of entries) {
    if (fact.type === 'run') {
      const cursor = { afterSeq: seq - 1, lastLiveAt };
      const isInTurn = !fact.dated && fact.run.at > lastLiveAt - DAY_MS;

      if (isInTurn) lastLiveAt = Math.max(fact.run.at, lastLiveAt + INSTANT);
      runs.set(task, { ...fact.run, at: isInTurn ? lastLiveAt : fact.run.at, user, cursor });
    }

    const judged = runs.get(task);
    if (fact.type === 'verdict' && judged) Object.assign(judged, { outcome: fact.outcome, basis: 'verdict' });
  }

  const end = { afterSeq: entries.at(-1)?.seq ?? from.afterSeq, lastLiveAt };
  return { runs: [...runs.values()].sort(byTimeThenId), end };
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
