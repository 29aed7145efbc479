import { type AttemptEntry, keyOf, type LedgerEntry } from './entries.js';
import { Tally } from './tally.js';

/** How many entries a track keeps whole. By then an outcome has under 1% of its weight left in any moving average. */
const RECENT = 500;

/**
 * The record of one agent, on one capability or on all. It holds its recent entries, and of the older ones only
 * their fold, so its size does not grow with the ledger.
 */
export class Track {
  readonly settled: Tally;
  /** By key, in the order they were first made. */
  readonly recent: Map<string, LedgerEntry>;
  #tally: Tally | undefined;

  constructor(settled = new Tally(), recent: Iterable<[string, LedgerEntry]> = []) {
    this.settled = settled;
    this.recent = new Map(recent);
  }

  /** Whether an earlier entry with this key could be among the settled ones. */
  mayHaveSettled(key: string): boolean {
    return this.recent.size >= RECENT && !this.recent.has(key);
  }

  /** `earlier` is the entry whose place this one takes. It is needed only where that `mayHaveSettled`. */
  add(key: string, entry: LedgerEntry, earlier?: LedgerEntry): void {
    const superseded = this.recent.get(key);

    if (superseded) {
      // It keeps the time of the work, or a late report would make an idle agent look active.
      this.recent.set(key, { ...entry, at: superseded.at });
      // A moving average cannot take back a value, so the recent entries are folded again.
      this.#tally = undefined;
    } else if (earlier) {
      this.settled.correct(earlier, entry);
      this.#tally = undefined;
    } else {
      this.recent.set(key, entry);
      this.#tally?.add(entry);
      this.#settleOldest();
    }
  }

  /** Places `others`, which are oldest first, among the recent entries by their times. */
  mergeIn(others: readonly AttemptEntry[]): void {
    const own = [...this.recent.values()];
    const waiting = others.toReversed();
    const add = (entry: LedgerEntry) => this.add(keyOf(entry), entry);

    this.recent.clear();
    this.#tally = undefined;
    for (const entry of own) {
      while ((waiting.at(-1)?.at ?? Infinity) < entry.at) add(waiting.pop() as AttemptEntry);
      add(entry);
    }
    for (const entry of waiting.reverse()) add(entry);
  }

  get tally(): Tally {
    if (this.#tally) return this.#tally;

    const tally = Tally.from(this.settled);
    for (const entry of this.recent.values()) tally.add(entry);
    this.#tally = tally;
    return tally;
  }

  trend(): { at: number; score: number }[] {
    const tally = Tally.from(this.settled);
    return [...this.recent.values()].map((entry) => {
      tally.add(entry);
      return { at: entry.at, score: tally.score(entry.at) };
    });
  }

  #settleOldest(): void {
    if (this.recent.size <= RECENT) return;

    const [key, entry] = this.recent.entries().next().value as [string, LedgerEntry];
    this.recent.delete(key);
    this.settled.add(entry);
  }
}
