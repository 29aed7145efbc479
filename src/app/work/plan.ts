import { isFinal, mayStart, rankOf } from '../../pulse/artifacts/statuses.js';
import type { Item } from '../../pulse/work/board.js';
import { mayOverlap } from '../../pulse/work/leases.js';
import { branchOf } from './jobs.js';

/** The backlog as a plan sees it. */
export interface Backlog {
  items: readonly Item[];
  isAccepted(id: string): boolean;
  /** The items that have a branch of ours. */
  branches: ReadonlySet<string>;
}

export interface PlanOptions {
  /** The one item to take. */
  only?: string;
  /** Builds on the branches of items in review, in place of waiting for their merge. */
  stack: boolean;
}

export interface Start {
  item: Item;
  /** The items in review whose branches it builds on. */
  onto: string[];
}

export interface Wait {
  id: string;
  why: string;
}

/** What could start now, most urgent first, and why the other open items cannot. Each start may change both. */
export function planOf(backlog: Backlog, options: PlanOptions): { starts: Start[]; waits: Wait[] } {
  const candidates = backlog.items.filter(({ id, type, status }) =>
    options.only ? id === options.only : mayStart(status) && type !== 'adr' && type !== 'epic',
  );
  const urgency = new Map(candidates.map((item) => [item, urgencyOf(item, backlog.items)]));
  const places = candidates
    .toSorted((a, b) => (urgency.get(a) ?? 0) - (urgency.get(b) ?? 0))
    .map((item) => placeOf(item, backlog, options));

  return {
    starts: places.filter((place) => 'item' in place),
    waits: places.filter((place) => 'why' in place),
  };
}

/** The order of the starts if each item in turn reaches review, and what would be left. */
export function forecast(
  backlog: Backlog,
  options: PlanOptions,
  most: number,
): { starts: Start[]; waits: Wait[] } {
  const starts: Start[] = [];
  let { items, branches } = backlog;

  for (;;) {
    const plan = planOf({ ...backlog, items, branches }, options);
    const [next] = plan.starts;
    if (!next || starts.length >= most) {
      const beyond = plan.starts.map(({ item }) => ({ id: item.id, why: 'it is past the limit' }));
      const waits = plan.waits.filter(({ id }) => !starts.some(({ item }) => item.id === id));
      return { starts, waits: [...beyond, ...waits] };
    }

    starts.push(next);
    items = items.map((item) => (item.id === next.item.id ? { ...item, status: 'in review' } : item));
    branches = new Set([...branches, next.item.id]);
  }
}

function placeOf(item: Item, backlog: Backlog, { only, stack }: PlanOptions): Start | Wait {
  const { id, type, status, claim, waitingFor } = item;
  const wait = (why: string) => ({ id, why });

  if (type === 'adr' || type === 'epic') return wait(`it is an ${type === 'adr' ? 'ADR' : type}`);
  if (claim) return wait(`${claim.by} has claimed it`);
  if (!mayStart(status)) return wait(`it is ${status}`);
  if (!backlog.isAccepted(id)) return wait('nobody has accepted it');
  if (backlog.branches.has(id)) return wait(`the branch ${branchOf(id)} exists: delete or rename it`);

  const inReview = backlog.items.filter((other) => other.status === 'in review');
  const unfinished = waitingFor.filter((needed) => !inReview.some((other) => other.id === needed));
  if (unfinished.length > 0) return wait(`it depends on ${unfinished.join(', ')}`);

  const rival = backlog.items.find((other) => isUnderWay(other) && overlap(item, other));
  if (rival) return wait(`${rival.id} is changing the same files`);

  // Two branches that change one file meet at the merge, though they were never worked on at once.
  const overlapping = only && !stack ? [] : inReview.filter((other) => overlap(item, other));
  const onto = [...new Set([...waitingFor, ...overlapping.map((other) => other.id)])];
  const unmerged = onto.filter((other) => !stack || !backlog.branches.has(other));

  return unmerged.length > 0 ? wait(`it waits for the merge of ${unmerged.join(', ')}`) : { item, onto };
}

/** An item is as urgent as the most urgent one that waits for it. */
function urgencyOf(item: Item, items: readonly Item[]): number {
  const dependants = new Set([item]);

  // A set's iterator also visits what is added on the way.
  for (const { id } of dependants) {
    for (const other of items) {
      if (other.waitingFor.includes(id) && !isFinal(other.status)) dependants.add(other);
    }
  }
  return Math.min(...[...dependants].map(({ priority }) => rankOf(priority)));
}

function isUnderWay({ claim, status }: Item): boolean {
  return claim !== undefined || status === 'in progress';
}

function overlap(one: Item, other: Item): boolean {
  return one.files.some((file) => other.files.some((theirs) => mayOverlap(file, theirs)));
}
