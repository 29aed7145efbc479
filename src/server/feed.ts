import { FormicaryError } from '../base/errors.js';
import type { Records } from '../council/records.js';
import type { FeedItem } from '../council/store.js';
import { drainingError } from './intake.js';

/** How soon the events of other processes are noticed. */
const POLL_MS = 200;
const BATCH = 50;

/**
 * Tells readers when the store has more events. It keeps none itself: each reader reads the store from its
 * own position, at its own pace, so one that stalls holds a batch and no more.
 */
export class Feed {
  readonly #records: Records;
  readonly #limit: number;
  readonly #poll = setInterval(() => this.nudge(), POLL_MS);
  readonly #sleepers = new Map<() => void, number>();
  readonly #reads = new Map<number, Promise<FeedItem[]>>();
  #streams = 0;
  #isLooking = false;
  #isClosed = false;

  constructor(records: Records, limit: number) {
    this.#records = records;
    this.#limit = limit;
  }

  get streams(): number {
    return this.#streams;
  }

  get isClosed(): boolean {
    return this.#isClosed;
  }

  /** Counts a stream against the limit, until `ended` is aborted. */
  seat(ended: AbortSignal): void {
    if (this.#isClosed) throw drainingError();
    if (this.#streams >= this.#limit) {
      const cause = `The server holds its limit of ${this.#limit} streams.`;
      throw new FormicaryError('too_many_streams', cause, 'Close one, or raise server.limits.streams.');
    }
    if (ended.aborted) return;

    this.#streams += 1;
    ended.addEventListener('abort', () => (this.#streams -= 1), { once: true });
  }

  /** The next events after `position`. None, if none come within `patienceMs` or the feed closes. */
  async next(position: number, patienceMs: number): Promise<FeedItem[]> {
    const items = await this.#read(position);
    if (items.length > 0) return items;

    await this.#sleep(position, patienceMs);
    return this.#read(position);
  }

  /** Looks for new events without waiting for the next poll. */
  nudge(): void {
    if (this.#isLooking || this.#sleepers.size === 0) return;

    this.#isLooking = true;
    setImmediate(() => void this.#wakeThoseBehind());
  }

  close(): void {
    this.#isClosed = true;
    clearInterval(this.#poll);
    for (const wake of this.#sleepers.keys()) wake();
  }

  /** Readers that keep up wake together at one position, and share one read. */
  #read(position: number): Promise<FeedItem[]> {
    const read =
      this.#reads.get(position) ??
      this.#records.feedSince(position, BATCH).finally(() => this.#reads.delete(position));

    this.#reads.set(position, read);
    return read;
  }

  async #wakeThoseBehind(): Promise<void> {
    // A store that fails here fails the readers' own reads too, and that is where they hear of it.
    const end = await this.#records.feedEnd().catch(() => 0);
    this.#isLooking = false;

    for (const [wake, position] of this.#sleepers) if (position < end) wake();
  }

  async #sleep(position: number, patienceMs: number): Promise<void> {
    if (this.#isClosed) return;

    await new Promise<void>((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        this.#sleepers.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, patienceMs);
      this.#sleepers.set(wake, position);
    });
  }
}
