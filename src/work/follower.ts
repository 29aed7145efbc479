import { messageOf } from '../base/errors.js';
import { type Item, isOver } from './item.js';
import type { Wait } from './plan.js';
import type { Ports } from './ports/ports.js';

export const JUST_CHANGED = 'it has just changed';
const OFFLINE = 'the remote does not answer';

/**
 * In a cluster, an item's log may be ahead of what this clone has fetched. Held against an older backlog or branch, it
 * would look as if a person had put the item back or rewritten it. So a clone acts only on items that it has followed.
 */
export class Follower {
  readonly #ports: Ports;
  /** How each item stood before the last fetch that succeeded, and at the last try to follow it. */
  readonly #fetched = new Map<string, string>();
  readonly #followed = new Map<string, { standing: string; fault?: string }>();

  constructor(ports: Ports) {
    this.#ports = ports;
  }

  /** Fetches main, the branches and the team's claims. False if the claims could not be reached. */
  async fetch(): Promise<boolean> {
    return this.#fetchFor(await this.#ports.items.all());
  }

  /** Returns the items as they stood when this clone last fetched, and what went wrong in following any of them. */
  async catchUp(): Promise<{ seen: Item[]; faults: Wait[] }> {
    const { items } = this.#ports;
    const isFetched = (item: Item) => this.#fetched.get(item.id) === standingOf(item);

    const seen = await items.all();
    if (!items.cluster) return { seen, faults: [] };
    if (!seen.every(isFetched)) await this.#fetchFor(seen);

    const faults: Wait[] = [];
    for (const item of seen.filter((each) => this.whyBehind(each))) {
      const { id } = item;
      let fault = isFetched(item) ? undefined : OFFLINE;

      if (!fault && !isOver(item)) {
        await items.cluster.receive(id).catch((error) => {
          fault = messageOf(error);
          faults.push({ id, why: fault });
        });
      }
      this.#followed.set(id, { standing: standingOf(item), fault });
    }
    return { seen, faults };
  }

  /** Why this clone must not act on the item as it stands. */
  whyBehind(item: Item): string | undefined {
    if (!this.#ports.items.cluster || item.seq === 0) return undefined;

    const followed = this.#followed.get(item.id);
    return followed?.standing === standingOf(item) ? followed.fault : JUST_CHANGED;
  }

  async #fetchFor(items: readonly Item[]): Promise<boolean> {
    const { repository, backlog } = this.#ports;
    const hasMain = await repository.fetch();
    const hasClaims = await backlog.refresh();

    if (hasMain && hasClaims) for (const item of items) this.#fetched.set(item.id, standingOf(item));
    return hasClaims;
  }
}

/** It changes with all that an item does to git or the backlog. */
function standingOf({ revision, told }: Item): string {
  return `${revision} ${told}`;
}
