import { randomUUID } from 'node:crypto';
import { sumOf } from '../base/collections.js';
import { type AgentEvent, AgentFailure, type BidRequest, type Spent } from '../council/agent.js';
import { cut } from './briefs.js';
import type { Share } from './budget.js';
import type { Cost, Item } from './item.js';
import { persistently } from './machine-faults.js';
import type { Member, Ports, Team } from './ports/ports.js';
import type { TranscriptEntry } from './ports/store.js';

/** Of an item's money, this much is kept for reviewers whose price is not known beforehand. */
const REVIEWS_PART = 0.2;
const MAX_ENTRY = 20_000;

export function reviewersOf({ members }: Team, leader: string): Member[] {
  return members.filter(({ id, reviews }) => reviews && id !== leader);
}

/** What is known of the price of the item's next attempt by `leader`, with its reviews. Nothing is paid for twice. */
export function priceOf(team: Team, item: Item, leader: Member): number {
  const isMade = item.unjudged !== undefined || item.account !== undefined;
  return (
    (isMade ? 0 : (leader.costUsd ?? 0)) +
    sumOf(reviewersToAsk(team, item, leader.id), ({ costUsd = 0 }) => costUsd)
  );
}

export function reviewersToAsk(team: Team, item: Item, leader: string): Member[] {
  return reviewersOf(team, leader).filter(({ id }) => !hasReviewed(item, id));
}

/** Whether the attempt that awaits its verdict has this agent's review. */
export function hasReviewed({ reviews, unjudged }: Item, reviewer: string): boolean {
  return reviews.some(({ agent, commit }) => agent === reviewer && commit === unjudged?.commit);
}

/** What the leader may spend, so that its reviews can still be paid for. */
export function leaderLimit(team: Team, leader: Member, { availableUsd }: Share): number {
  const reviewers = reviewersOf(team, leader.id);
  const spare = availableUsd - sumOf([leader, ...reviewers], ({ costUsd = 0 }) => costUsd);
  const hasUnpriced = reviewers.some(({ costUsd }) => costUsd === undefined);

  return (leader.costUsd ?? 0) + Math.max(0, spare) * (hasUnpriced ? 1 - REVIEWS_PART : 1);
}

/** Reviews run side by side, so each gets its price and an equal part of what is left over. */
export function reviewLimits(reviewers: readonly Member[], { availableUsd }: Share): Map<string, number> {
  const spare = Math.max(0, availableUsd - sumOf(reviewers, ({ costUsd = 0 }) => costUsd));
  return new Map(reviewers.map(({ id, costUsd = 0 }) => [id, costUsd + spare / reviewers.length]));
}

export interface Charge {
  item: string;
  member: Member;
  purpose: Cost['purpose'];
  share: Share;
  limitUsd: number;
}

/**
 * Makes one request of an agent. What it says goes to the item's transcript, and what it spends goes to the share and
 * the item's log as it happens, so that a crash forgets none of it.
 */
export async function metered<
  Request extends BidRequest,
  Reply extends (Spent & { spent?: Spent }) | undefined,
>(
  { items, mask, now }: Ports,
  { item, member, purpose, share, limitUsd }: Charge,
  request: Request,
  ask: (request: Request) => Reply | Promise<Reply>,
): Promise<Reply> {
  const limit = Math.min(limitUsd, request.limitUsd ?? Infinity);
  const promise = share.promise(limit);
  const cost: Cost = { run: randomUUID(), agent: member.id, purpose };
  let writing: Promise<unknown> = Promise.resolve();
  let isMeasured = false;
  let isAsked = false;

  const write = (work: () => Promise<unknown>) => {
    writing = writing.then(() => (isAsked ? persistently(work) : work()));
    // It is awaited at the end.
    writing.catch(() => undefined);
  };
  const charge = (usd: number | undefined, isEstimate?: boolean) => {
    const stored = { ...Object.assign(cost, { usd, isEstimate }) };
    promise.spend(usd ?? 0);
    write(async () => share.report());
    write(() => items.give(item, { type: 'spent', ...stored }));
  };
  // A line that the transcript lacks is not worth the result.
  const transcribe = (entry: TranscriptEntry) =>
    write(() => items.store.transcribe(item, entry).catch(() => undefined));

  const onEvent = (event: AgentEvent) => {
    request.onEvent?.(event);
    const entry = { at: now(), agent: member.id };

    if (event.kind === 'usage' && event.costUsd !== undefined) {
      isMeasured = true;
      charge(event.costUsd, event.isEstimate);
    } else if (event.kind === 'text' && purpose !== 'election') {
      transcribe({ ...entry, ...event, text: cut(mask(event.text), MAX_ENTRY) });
    } else if (event.kind === 'tool') {
      const detail = event.detail && cut(mask(event.detail), MAX_ENTRY);
      transcribe({ ...entry, ...event, detail });
    }
  };

  // If this process dies now, the agent's usual price is the best guess at what it has spent.
  if (purpose !== 'election' && member.costUsd !== undefined) charge(member.costUsd, true);
  try {
    await writing;
    items.refuseIfLost(await items.get(item));
  } catch (error) {
    promise.spend(0);
    promise.end(true);
    throw error;
  }
  isAsked = true;

  let reported: number | undefined;
  let mayHaveSpent = purpose !== 'election';
  try {
    const reply = await ask({ ...request, limitUsd: Number.isFinite(limit) ? limit : undefined, onEvent });
    reported = purpose === 'attempt' ? reply?.costUsd : reply?.spent?.costUsd;
    return reply;
  } catch (error) {
    const { costUsd, setupFault, reachedLimit } = error instanceof AgentFailure ? error.details : {};
    reported = costUsd ?? ((setupFault || reachedLimit) && !isMeasured ? 0 : undefined);
    // The council has a limit of its own where the policy sets a budget.
    if (reachedLimit && purpose !== 'election' && limit === limitUsd) share.ranOut = true;
    mayHaveSpent &&= !request.signal.aborted || !member.reportsCost;
    throw error;
  } finally {
    const isUnknown = reported === undefined && cost.usd === undefined && mayHaveSpent;
    const isNews = reported !== undefined && (reported > 0 || cost.usd !== undefined);

    if (isNews || isUnknown) charge(reported, isMeasured && cost.isEstimate);
    promise.end(!isUnknown);
    if (isUnknown) write(async () => share.report());
    await writing;
  }
}
