// A budget of money holds because no agent is asked without a limit, and the limits never add up to more than is left.
import { sumOf } from '../../base/collections.js';
import { dollars } from '../../base/phrases.js';
import type { Estimate, Funded, Unfunded } from './events.js';
import { reviewersOf } from './reviewers.js';
import { isOpen, type Run } from './runs.js';
import { costsOf, countedUsd, hasUnknownAttempt, priceOf, runsIn } from './spending.js';
import type { Attempt, Deliberation, Part } from './state.js';

const ROUNDING = 1e-9;
/** The most of what is left that one round of bids, arguments or votes may take. */
const TALK_SHARE = 0.25;
/** The most of an attempt's money that is set aside for reviewers with no stated price. */
const REVIEW_SHARE = 0.25;
/** So that approval means something under a budget of next to nothing. */
const MIN_ALLOWANCE_USD = 1;

type Plan = Pick<Attempt, 'agent' | 'estimate'>;

/** What an attempt and its reviews are known to cost. */
interface Need {
  usd: number;
  reviewsUsd: number;
  hasUnpricedReviewer: boolean;
  /** Some of it has no price, so `usd` alone is too little. */
  isOpenEnded: boolean;
}

export function timeLeft({ task, activeMs }: Deliberation): number | undefined {
  return task.budget?.ms === undefined ? undefined : task.budget.ms - activeMs;
}

/** Why the budget has no room for an attempt and its reviews, if it has none. */
export function budgetObjection(state: Deliberation, part: Part, plan: Plan): string | undefined {
  if (state.task.kind === 'question') return undefined;

  if ((timeLeft(state) ?? Number.POSITIVE_INFINITY) <= (plan.estimate.ms ?? 0)) {
    return `The budget of ${state.task.budget?.ms} ms leaves no time for another attempt.`;
  }
  return moneyObjection(state, part, plan) ?? tokenObjection(state, plan.estimate);
}

/** What a person grants by approving one attempt past a budget of money: as much again, or what it needs. */
export function allowanceFor(state: Deliberation, part: Part, plan: Plan): number | undefined {
  const cap = state.task.budget?.usd;
  if (cap === undefined) return undefined;

  const { usd, isOpenEnded } = needOf(state, part, plan);
  return Math.max(cap, MIN_ALLOWANCE_USD, isOpenEnded ? usd / (1 - REVIEW_SHARE) : usd);
}

/** Gives the next requests that have no limit their shares, and turns away those that cannot be paid for. */
export function fund(state: Deliberation): (Funded | Unfunded)[] {
  if (state.task.budget?.usd === undefined) return [];

  for (const part of [undefined, ...state.parts]) {
    const runs = (part ?? state).runs.filter((run) => isOpen(run) && run.limitUsd === undefined);
    const [first] = runs;
    if (!first) continue;

    const attempt = part?.attempts.at(-1);
    if (part && attempt && first.method === 'execute') return [fundAttempt(state, part, attempt, first)];
    return fundTogether(state, part, first, runs);
  }
  return [];
}

function fundAttempt(state: Deliberation, part: Part, attempt: Attempt, run: Run): Funded | Unfunded {
  const { method, agent, subtask, round } = run;
  const need = needOf(state, part, attempt);
  const left = leftFor(state, part);

  const isBlind = attempt.allowanceUsd === undefined && hasUnknownAttempt(state);
  if (isBlind || !covers(left, need)) {
    const detail = isBlind ? unknownCost(state) : shortfall(state, left, need);
    return { type: 'unfunded', method, agent, subtask, round, detail };
  }

  // An estimate is only a mean, so the attempt also gets its part of what nobody has claimed.
  const spare = Math.max(0, left - need.usd) / claimsOnSpare(state, part);
  const forUnpriced = need.hasUnpricedReviewer ? Math.min(REVIEW_SHARE * (need.usd + spare), spare / 2) : 0;
  const reviewsUsd = need.reviewsUsd + forUnpriced;

  const shares = [{ agent, limitUsd: need.usd + spare - reviewsUsd }];
  return { type: 'funded', method, subtask, round, shares, reviewsUsd };
}

/** Reviews, or a round of talk. Each gets its price, if it has one, and an equal part of the rest. */
function fundTogether(
  state: Deliberation,
  part: Part | undefined,
  { method, subtask, round }: Run,
  runs: readonly Run[],
): (Funded | Unfunded)[] {
  let left = leftFor(state, part);

  const paid = new Map<string, number>();
  for (const run of runs) {
    const price = priceOf(state, run);
    if (price === undefined || price > left + ROUNDING) continue;
    paid.set(run.agent, price);
    left = Math.max(0, left - price);
  }
  if (left > ROUNDING) {
    for (const run of runs) if (priceOf(state, run) === undefined) paid.set(run.agent, 0);
  }

  const spare = (left * (method === 'review' ? 1 : TALK_SHARE)) / (part ? claimsOnSpare(state, part) : 1);
  const shares = [...paid].map(([agent, price]) => ({ agent, limitUsd: price + spare / paid.size }));

  const detail = `The budget of ${capOf(state)} has too little left to ask it.`;
  const refused = runs
    .filter(({ agent }) => !paid.has(agent))
    .map(({ agent }): Unfunded => ({ type: 'unfunded', method, agent, subtask, round, detail }));

  return shares.length > 0 ? [{ type: 'funded', method, subtask, round, shares }, ...refused] : refused;
}

/** What is neither spent, nor given to an open request, nor set aside for another subtask's attempt. */
function leftFor(state: Deliberation, part: Part | undefined): number {
  const attempt = part && attemptUnderWay(part);
  if (part && attempt?.allowanceUsd !== undefined)
    return Math.max(0, attempt.allowanceUsd - countedUsd(state, runsOf(part, attempt)));

  const setAside = sumOf(state.parts, (other) => (other === part ? 0 : setAsideFor(state, other)));
  return Math.max(0, (state.task.budget?.usd ?? 0) - countedUsd(state, runsIn(state)) - setAside);
}

/** For the requests that an attempt has still to make. */
function setAsideFor(state: Deliberation, part: Part): number {
  const attempt = attemptUnderWay(part);
  if (!attempt) return 0;

  const runs = runsOf(part, attempt);
  if (runs.some((run) => run.method === 'review' && isOpen(run) && run.limitUsd !== undefined)) return 0;

  const execution = runs.findLast(({ method }) => method === 'execute');
  return execution?.reviewsUsd ?? needOf(state, part, attempt).usd;
}

/** How many subtasks the spare money is for: this one, and each that has yet to get its part. */
function claimsOnSpare(state: Deliberation, part: Part): number {
  if (attemptUnderWay(part)?.allowanceUsd !== undefined) return 1;

  const isServed = ({ committed, escalation, runs }: Part) =>
    committed || escalation || runs.some((run) => isOpen(run) && run.reviewsUsd !== undefined);
  return 1 + state.parts.filter((other) => other !== part && !isServed(other)).length;
}

function attemptUnderWay({ attempts }: Part): Attempt | undefined {
  const last = attempts.at(-1);
  return last?.verdict ? undefined : last;
}

function runsOf({ runs }: Part, { attempt }: Attempt): Run[] {
  return runs.filter(
    ({ method, round }) => (method === 'execute' || method === 'review') && round === attempt,
  );
}

function needOf(state: Deliberation, part: Part, { agent: leader, estimate }: Plan): Need {
  const prices = reviewersOf(state, part, leader).map((agent) => priceOf(state, { agent, method: 'review' }));
  const reviewsUsd = sumOf(prices, (price) => price ?? 0);
  const hasUnpricedReviewer = prices.includes(undefined);

  return {
    usd: (estimate.usd ?? 0) + reviewsUsd,
    reviewsUsd,
    hasUnpricedReviewer,
    isOpenEnded: hasUnpricedReviewer || estimate.usd === undefined,
  };
}

function covers(left: number, { usd, isOpenEnded }: Need): boolean {
  return isOpenEnded ? left > usd + ROUNDING : left + ROUNDING >= usd;
}

function moneyObjection(state: Deliberation, part: Part, plan: Plan): string | undefined {
  if (state.task.budget?.usd === undefined) return undefined;

  // An agent that has never told a cost may not heed its limit either, so nothing starts beside it.
  const isUnpriced = (other: Part) => attemptUnderWay(other)?.estimate.usd === undefined;
  const isBlind = state.parts.some((other) => attemptUnderWay(other) && isUnpriced(other));
  if (isBlind || hasUnknownAttempt(state)) return unknownCost(state);

  const need = needOf(state, part, plan);
  const left = leftFor(state, part);
  return covers(left, need) ? undefined : shortfall(state, left, need);
}

function unknownCost(state: Deliberation): string {
  return `An attempt's cost is unknown, so the budget of ${capOf(state)} cannot be kept.`;
}

function shortfall(state: Deliberation, left: number, { usd, reviewsUsd, isOpenEnded }: Need): string {
  const what = reviewsUsd > 0 ? 'an attempt with its reviews' : 'an attempt';
  const need = usd > 0 ? `, and ${what} needs ${isOpenEnded ? 'more than' : 'about'} ${dollars(usd)}` : '';
  return `Of the budget of ${capOf(state)}, ${dollars(left)} is left${need}.`;
}

function capOf({ task }: Deliberation): string {
  return dollars(task.budget?.usd ?? 0);
}

/** Tokens cannot be limited in advance, so an attempt that has told none counts at its estimate. */
function tokenObjection(state: Deliberation, { tokens: needed }: Estimate): string | undefined {
  const limit = state.task.budget?.tokens;
  if (limit === undefined) return undefined;

  const costs = costsOf(state);
  let used = sumOf(costs, ({ tokens }) => tokens ?? 0);

  for (const { subtask, attempts, runs } of state.parts) {
    for (const { attempt, estimate } of attempts) {
      const hasTold = costs.some(
        (cost) =>
          cost.method === 'execute' &&
          cost.subtask === subtask.id &&
          cost.attempt === attempt &&
          cost.tokens !== undefined,
      );
      if (
        hasTold ||
        runs.some(({ round, end, method }) => method === 'execute' && round === attempt && end === 'refused')
      )
        continue;
      if (estimate.tokens === undefined)
        return `An attempt's cost is unknown, so the budget of ${limit} tokens cannot be kept.`;
      used += estimate.tokens;
    }
  }
  if (needed === undefined ? used < limit : used + needed <= limit) return undefined;

  const need = needed === undefined ? '' : `, and an attempt needs about ${Math.round(needed)}`;
  return `Of the budget of ${limit} tokens, ${Math.round(used)} are spent${need}.`;
}
