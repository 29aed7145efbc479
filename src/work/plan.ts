import { entryIn } from '../base/collections.js';
import { fixedPart } from '../base/globs.js';
import { branchOf } from './item.js';
import type { BacklogItem } from './ports/backlog.js';

/** Of the items that share a path, the latest few stand for all: they are stacked on the others, or wait as well. */
const MAX_OVERLAPS = 10;

export interface PlanOptions {
  /** The one item to take. */
  only?: string;
  /** Builds on the branches of items in review, in place of waiting for their merge. */
  stack: boolean;
  /** The items that have a branch here. */
  branches: Pick<ReadonlySet<string>, 'has'>;
  /** The items that `work` has a log of. Those in hand go by their logs, and are no part of the plan. */
  known: ReadonlyMap<string, 'in hand' | 'dropped'>;
}

export interface Planned {
  item: BacklogItem;
  /** The items in review whose branches it builds on. */
  onto: string[];
}

export interface Wait {
  id: string;
  why: string;
}

export interface Plan {
  starts: Planned[];
  waits: Wait[];
}

/** What could start now, most urgent first, and why the other open items cannot. Each start may change both. */
export function planOf(items: readonly BacklogItem[], options: PlanOptions): Plan {
  const outlook = new Outlook(items, options);
  const places = candidatesIn(items, options).map((item) => outlook.placeOf(item));

  return {
    starts: places.filter((place) => 'item' in place),
    waits: places.filter((place) => 'why' in place),
  };
}

/** The order of the starts if each item in turn reaches review, and what would be left. */
export function forecast(items: readonly BacklogItem[], options: PlanOptions, most: number): Plan {
  const outlook = new Outlook(items, options);
  const candidates = candidatesIn(items, options);
  const starts = new Map<BacklogItem, Planned>();
  const passedOver = new Map<string, BacklogItem[]>();

  for (const next = candidates.toReversed(); next.length > 0 && starts.size < most; ) {
    const item = next.pop() as BacklogItem;
    const place = starts.has(item) ? undefined : outlook.placeOf(item);

    if (place && 'item' in place) {
      starts.set(item, place);
      outlook.putInReview(item);
      for (const dependant of passedOver.get(item.id)?.toReversed() ?? []) next.push(dependant);
    } else if (place) {
      const [needed] = outlook.unfinishedOf(item);
      if (needed) entryIn(passedOver, needed, () => []).push(item);
    }
  }

  const left = candidates.filter((item) => !starts.has(item)).map((item) => outlook.placeOf(item));
  return {
    starts: [...starts.values()],
    waits: left.map((place) => ('why' in place ? place : { id: place.item.id, why: 'it is past the limit' })),
  };
}

/** An item is as urgent as the most urgent one that waits for it. */
function candidatesIn(items: readonly BacklogItem[], { only, known }: PlanOptions): BacklogItem[] {
  const byId = new Map(items.map((item) => [item.id, item]));
  const urgency = new Map<string, number>();
  const unfinished = items.filter(({ status }) => status !== 'done' && status !== 'closed');

  for (const { id, rank } of unfinished.toSorted((a, b) => a.rank - b.rank)) {
    for (const needed = [id]; needed.length > 0; ) {
      const each = needed.pop() as string;
      if (urgency.has(each)) continue;

      urgency.set(each, rank);
      needed.push(...(byId.get(each)?.waitingFor ?? []));
    }
  }

  return items
    .filter((item) => (only ? item.id === only : item.isWork && isOpen(item)))
    .filter(({ id }) => known.get(id) !== 'in hand')
    .sort((a, b) => (urgency.get(a.id) ?? 0) - (urgency.get(b.id) ?? 0));
}

/** A claim of ours on an item with no log is left from a run that died just after claiming. */
function isOpen({ status, claim }: BacklogItem): boolean {
  return status === 'open' || (status === 'in progress' && claim?.isOurs === true);
}

/** What is under way and what is in review, and so where one more item would stand. */
class Outlook {
  readonly #options: PlanOptions;
  readonly #underWay = new FileIndex();
  readonly #reviewed = new FileIndex();
  /** Whether each item in review has its branch here. */
  readonly #inReview = new Map<string, boolean>();

  constructor(items: readonly BacklogItem[], options: PlanOptions) {
    this.#options = options;

    for (const item of items) {
      if (item.status === 'in review') this.putInReview(item, options.branches.has(item.id));
      else if (item.claim || item.status === 'in progress') this.#underWay.add(item);
    }
  }

  putInReview(item: BacklogItem, hasBranch = true): void {
    this.#inReview.set(item.id, hasBranch);
    this.#reviewed.add(item);
  }

  unfinishedOf({ waitingFor }: BacklogItem): string[] {
    return waitingFor.filter((id) => !this.#inReview.has(id));
  }

  placeOf(item: BacklogItem): Planned | Wait {
    const { only, stack, branches, known } = this.#options;
    const { id, status, claim, waitingFor } = item;
    const wait = (why: string) => ({ id, why });

    if (claim && !claim.isOurs) return wait(`${claim.by} has claimed it`);
    if (!item.isWork) return wait(item.whyNot ?? 'it is no piece of work');
    if (!isOpen(item)) return wait(`it is ${status}`);
    if (item.whyNot) return wait(item.whyNot);
    if (!only && (item.wasDropped || known.has(id)))
      return wait('its change was dropped: name it to start again');
    if (branches.has(id) && !known.has(id))
      return wait(`the branch ${branchOf(id)} exists: delete or rename it`);

    const unfinished = this.unfinishedOf(item);
    if (unfinished.length > 0) return wait(`it depends on ${unfinished.join(', ')}`);

    const [rival] = this.#underWay.overlapping(item);
    if (rival) return wait(`${rival} is changing the same files`);

    // Two branches that change one file meet at the merge, though they were never worked on at once.
    const overlapping = only && !stack ? [] : this.#reviewed.overlapping(item);
    const onto = [...new Set([...waitingFor, ...overlapping])];
    const unmerged = onto.filter((other) => !stack || !this.#inReview.get(other));

    return unmerged.length > 0 ? wait(`it waits for the merge of ${unmerged.join(', ')}`) : { item, onto };
  }
}

/** Finds the items whose paths or globs may name a file of another: one's fixed part begins the other's. */
class FileIndex {
  readonly #at = new Map<string, string[]>();
  readonly #below = new Map<string, string[]>();

  add({ id, files }: BacklogItem): void {
    for (const part of files.map(fixedPart)) {
      entryIn(this.#at, part, () => []).push(id);
      for (const start of startsOf(part)) entryIn(this.#below, start, () => []).push(id);
    }
  }

  overlapping({ id, files }: BacklogItem): string[] {
    const lists = files
      .map(fixedPart)
      .flatMap((part) => [this.#below.get(part), ...startsOf(part).map((start) => this.#at.get(start))]);

    return [...new Set(lists.flatMap((ids) => ids?.slice(-MAX_OVERLAPS) ?? []))].filter(
      (other) => other !== id,
    );
  }
}

function startsOf(text: string): string[] {
  return Array.from({ length: text.length + 1 }, (_, length) => text.slice(0, length));
}
