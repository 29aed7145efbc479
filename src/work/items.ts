import { setTimeout as sleep } from 'node:timers/promises';
import { FormicaryError, suggest } from '../base/errors.js';
import { apply, fold } from './apply.js';
import type { Item } from './item.js';
import type { WorkStore } from './ports/store.js';
import { type Input, step } from './step.js';

const LOCK_POLL_MS = 100;

/** The items that `work` has touched, folded from their logs. Every process and every door reads this one state. */
export class Items {
  readonly store: WorkStore;
  readonly #now: () => number;
  readonly #byId = new Map<string, Item>();
  #position = 0;

  constructor(store: WorkStore, now: () => number) {
    this.store = store;
    this.#now = now;
  }

  /** Grows with each event that any process stores. */
  async version(): Promise<number> {
    for (const { position, id, event } of await this.store.readSince(this.#position)) {
      // Another caller may have caught up while this one was reading.
      if (position <= this.#position) continue;

      this.#byId.set(id, apply(this.#byId.get(id) ?? fold(id, []), event));
      this.#position = position;
    }
    return this.#position;
  }

  /** Oldest first. */
  async all(): Promise<Item[]> {
    await this.version();
    return [...this.#byId.values()];
  }

  /** One that has no log yet is queued, with a `seq` of 0. */
  async get(id: string): Promise<Item> {
    await this.version();
    return this.#byId.get(id) ?? fold(id, []);
  }

  /** By its id in any letter case, or by one of its tasks in the council. */
  async find(mention: string): Promise<Item | undefined> {
    const wanted = mention.trim().toLowerCase();
    const isMeant = ({ id, round, attempts }: Item) =>
      id.toLowerCase() === wanted || [round, ...attempts].some((each) => each?.taskId === mention);

    return (await this.all()).find(isMeant);
  }

  async require(mention: string): Promise<Item> {
    const item = await this.find(mention);
    if (item) return item;

    const ids = [...this.#byId.keys()].slice(-10);
    const remedy = ids.length > 0 ? suggest(mention, ids) : 'Start it with formicary work.';
    throw new FormicaryError('no_such_item', `Work has not touched ${mention}.`, remedy, { id: mention });
  }

  /** Steps the item, and stores what follows. */
  async give(id: string, input: Input): Promise<Item> {
    for (;;) {
      const item = await this.giveIfUnchanged(await this.get(id), input);
      if (item) return item;
    }
  }

  /** For what was concluded from `seen`: nothing is stored if the item has changed since. */
  async giveIfUnchanged(seen: Item, input: Input): Promise<Item | undefined> {
    const { item, events } = step(seen, input, this.#now());
    return events.length === 0 || (await this.store.append(seen.id, seen.seq, events)) ? item : undefined;
  }

  /** Only the holder of an item's lock runs its round, moves its branch or performs its effects. */
  tryLock(id: string): (() => void) | undefined {
    return this.store.lock(`item.${id}`);
  }

  isLocked(id: string): boolean {
    const unlock = this.tryLock(id);
    unlock?.();
    return !unlock;
  }

  /** Waits for the lock of an item, or of something else by its name. */
  async whileLocked<Result>(name: string, signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    let unlock = this.tryLock(name);
    for (; !unlock; unlock = this.tryLock(name)) await sleep(LOCK_POLL_MS, undefined, { signal });

    try {
      return await work();
    } finally {
      unlock();
    }
  }
}
