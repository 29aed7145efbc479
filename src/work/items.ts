import { setTimeout as sleep } from 'node:timers/promises';
import { FormicaryError, suggest } from '../base/errors.js';
import { apply, fold } from './apply.js';
import type { Item } from './item.js';
import type { Cluster } from './ports/cluster.js';
import type { WorkStore } from './ports/store.js';
import { type Input, step } from './step.js';

const LOCK_POLL_MS = 100;

/** What a machine may still store of an item that it has lost. Money that was spent always counts. */
const AFTER_LOSS: readonly Input['type'][] = ['taken', 'spent', 'drafted'];

type Unlock = () => void;

/** The items that `work` has touched, folded from their logs. Every process and every door reads this one state. */
export class Items {
  readonly store: WorkStore;
  readonly cluster: Cluster | undefined;
  readonly #now: () => number;
  readonly #byId = new Map<string, Item>();
  /** The items whose rounds this process runs for a cluster. */
  readonly #taken = new Set<string>();
  #position = 0;

  constructor(store: WorkStore, now: () => number, cluster?: Cluster) {
    this.store = store;
    this.cluster = cluster;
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

  /** As it was when the logs were last read. */
  lastRead(id: string): Item | undefined {
    return this.#byId.get(id);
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
    if (!AFTER_LOSS.includes(input.type)) this.refuseIfLost(seen);

    const { item, events } = step(seen, input, this.#now());
    if (events.length === 0) return item;

    await this.cluster?.send(seen.id, events);
    return (await this.store.append(seen.id, seen.seq, events)) ? item : undefined;
  }

  /** For the holder of an item's lock, before a round. In a cluster, it shuts out the machine that had the item. */
  async take(id: string): Promise<void> {
    if (!this.cluster) return;

    await this.give(id, { type: 'taken', machine: this.cluster.machine });
    this.#taken.add(id);
    await this.cluster.receive(id);
  }

  /** Whether another machine took this one for dead, and has taken over an item that this process is running. */
  isLost({ id, machine }: Item): boolean {
    return this.#taken.has(id) && machine !== this.cluster?.machine;
  }

  refuseIfLost(item: Item): void {
    if (!this.isLost(item)) return;

    const cause = `This machine fell silent, so ${item.machine} has taken ${item.id} over.`;
    throw new FormicaryError('taken_over', cause, 'It goes on there.', { id: item.id });
  }

  /** Only the holder of an item's lock runs its round, moves its branch or performs its effects. */
  async tryLock(id: string): Promise<Unlock | undefined> {
    const here = this.store.lock(`item.${id}`);
    if (!here || !this.cluster) return here;

    let everywhere: Unlock | undefined;
    try {
      everywhere = await this.cluster.lock(id);
    } finally {
      if (!everywhere) here();
    }

    return (
      everywhere &&
      (() => {
        this.#taken.delete(id);
        everywhere();
        here();
      })
    );
  }

  async isLocked(id: string): Promise<boolean> {
    const unlock = this.store.lock(`item.${id}`);
    unlock?.();
    return !unlock || ((await this.cluster?.isLockedElsewhere(id)) ?? false);
  }

  /** Waits for the lock of an item, or of something else by its name. */
  whileLocked<Result>(name: string, signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    return holding(() => this.tryLock(name), work, signal);
  }

  /** Keeps out only the other processes of this clone. */
  whileLockedHere<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
    return holding(async () => this.store.lock(name), work);
  }
}

async function holding<Result>(
  tryLock: () => Promise<Unlock | undefined>,
  work: () => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  let unlock = await tryLock();
  for (; !unlock; unlock = await tryLock()) await sleep(LOCK_POLL_MS, undefined, { signal });

  try {
    return await work();
  } finally {
    unlock();
  }
}
