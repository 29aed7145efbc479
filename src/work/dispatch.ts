import { fold } from './apply.js';
import type { Budget } from './budget.js';
import type { Item } from './item.js';
import { hasReviewed, priceOf, reviewersOf } from './meter.js';
import { type PlanOptions, planOf, type Wait } from './plan.js';
import type { BacklogItem } from './ports/backlog.js';
import type { Member, Team } from './ports/ports.js';
import type { Rests } from './rests.js';
import type { World } from './upkeep.js';

/** Those in hand come before new ones, and first those that a crash cut short. */
const IN_HAND = ['running', 'paused', 'queued'];

/** An agent whose price is not known gets at least this much, since a coding host cannot do anything with cents. */
const LEAST_SHARE_USD = 1;

export interface Candidate {
  item: Item;
  entry: BacklogItem;
  onto: string[];
}

export function planOptionsFor(
  items: readonly Item[],
  { refs }: Pick<World, 'refs'>,
  wishes: Pick<PlanOptions, 'only' | 'stack'>,
): PlanOptions {
  const known = new Map(
    items.map(({ id, state }) => [id, state === 'dropped' ? 'dropped' : 'in hand'] as const),
  );
  return { only: wishes.only, stack: wishes.stack, known, branches: refs.branches };
}

/** The items that have a round to come. */
export function inHand(items: readonly Item[], only: string | undefined): Item[] {
  return IN_HAND.flatMap((state) =>
    items.filter((item) => item.state === state && (only ?? item.id) === item.id),
  );
}

/** What could have a round now, in order, and why the other open items cannot. */
export function candidatesIn(
  items: readonly Item[],
  world: World,
  wishes: Pick<PlanOptions, 'only' | 'stack'>,
): { candidates: Candidate[]; waits: Wait[] } {
  const { entries } = world;
  const { starts, waits } = planOf([...entries.values()], planOptionsFor(items, world, wishes));
  const candidates: Candidate[] = [];

  for (const item of inHand(items, wishes.only)) {
    const { id } = item;
    const entry = entries.get(id);
    const whyNot = whyParentsHoldBack(item, entries);

    if (!entry) waits.push({ id, why: 'it is not in the backlog' });
    else if (entry.claim && !entry.claim.isOurs) waits.push({ id, why: `${entry.claim.by} has claimed it` });
    else if (entry.status === 'on hold') waits.push({ id, why: 'it is on hold' });
    else if (whyNot) waits.push({ id, why: whyNot });
    else candidates.push({ item, entry, onto: parentsOf(item, entries) });
  }

  const byId = new Map(items.map((item) => [item.id, item]));
  const fresh = starts.map(({ item: entry, onto }) => ({
    item: byId.get(entry.id) ?? fold(entry.id, []),
    entry,
    onto,
  }));
  return { candidates: [...candidates, ...fresh], waits };
}

/** The unmerged items that it is stacked on. */
function parentsOf({ branch, round }: Item, entries: World['entries']): string[] {
  return (branch ?? round?.start)?.onto.filter((id) => entries.get(id)?.status !== 'done') ?? [];
}

/** A new round cannot begin on a branch that is being revised, or was dropped. */
export function whyParentsHoldBack(item: Item, entries: World['entries']): string | undefined {
  const parent = parentsOf(item, entries).find((id) => entries.get(id)?.status !== 'in review');
  const awaitsRound = item.state === 'queued' || item.state === 'paused';
  return parent && awaitsRound ? `it builds on ${parent}, which is not in review` : undefined;
}

/**
 * Who may lead the item's next round: the agent that made what is in hand; else the one that a person chose; else the
 * one that knows the item, if it can be had; else any. None while those, or their reviewers, rest.
 */
export function leadersFor(
  team: Team,
  item: Item,
  { rests, budget, agent }: { rests: Rests; budget: Budget; agent?: string },
): Member[] {
  const isAwake = ({ id }: Member) => !rests.isResting(id);
  const canBeReviewed = ({ id }: Member) => {
    const reviewers = reviewersOf(team, id);
    const present = reviewers.filter((reviewer) => isAtHand(item, reviewer.id, rests));
    return present.length >= (team.needsAllReviewers ? reviewers.length : Math.min(1, reviewers.length));
  };

  const maker = team.members.find(({ id }) => id === (item.unjudged ?? item.account)?.agent);
  if (maker) return [maker].filter(canBeReviewed);

  const awake = team.members.filter((member) => member.leads && isAwake(member) && canBeReviewed(member));
  const chosen = item.next?.isOrder ? item.next.agent : agent;
  if (chosen) return awake.filter(({ id }) => id === chosen);

  const familiar = awake.find(({ id }) => id === item.next?.agent);
  return familiar && budget.affords(priceOf(team, item, familiar)) ? [familiar] : awake;
}

/** Enough for an attempt by whichever of `leaders` is elected. */
export function leastShareFor(team: Team, item: Item, leaders: readonly Member[]): number {
  const needOf = (leader: Member) =>
    priceOf(team, item, leader) + (leader.costUsd === undefined ? LEAST_SHARE_USD : 0);
  return Math.max(0, ...leaders.map(needOf));
}

/** A reviewer that rests is left out of a round, unless each reviewer holds a veto. */
export function mayBeExcused(team: Team, item: Item, reviewer: string, rests: Rests): boolean {
  return !team.needsAllReviewers && !isAtHand(item, reviewer, rests);
}

function isAtHand(item: Item, reviewer: string, rests: Rests): boolean {
  return !rests.isResting(reviewer) || hasReviewed(item, reviewer);
}
