import { sumOf } from '../../base/collections.js';
import type { Spent } from '../agent.js';
import type { Method } from '../replies.js';
import { isOpen, type Run } from './runs.js';
import { type Attempt, answersTo, type Deliberation, findPart, type Part } from './state.js';

/** How much of its limit counts for a review or a turn of talk that was answered at an unknown cost. */
const UNREPORTED_SHARE = 0.25;

/** One line of a task's bill. A figure that is left out is unknown, not zero. */
export interface Cost extends Spent {
  agent: string;
  method: Method;
  subtask?: string;
  /** For an execution or a review. */
  attempt?: number;
  /** The figure is a stated price, or the last reading of a meter, or rests on a guess at the model's prices. */
  isEstimate?: boolean;
  /** A crash, a deadline or a cancellation ended it. */
  wasInterrupted?: boolean;
}

export function runsIn(state: Deliberation): Run[] {
  return [state, ...state.parts].flatMap(({ runs }) => runs);
}

export function costsOf(state: Deliberation): Cost[] {
  return runsIn(state).flatMap((run) => costOf(state, run) ?? []);
}

/** The sums of what is known. One is missing where an attempt has no such figure. */
export function totalOf(costs: readonly Cost[]): Spent {
  const total = (field: keyof Spent) =>
    costs.some((cost) => cost.method === 'execute' && cost[field] === undefined)
      ? undefined
      : sumOf(costs, (cost) => cost[field] ?? 0);

  return { costUsd: total('costUsd'), tokens: total('tokens') };
}

/** What an attempt's last run told of its cost, whether or not it produced a result. */
export function spentOn({ runs }: Part, { attempt }: Attempt): Spent {
  const run = runs.findLast(({ method, round }) => method === 'execute' && round === attempt);
  return run ? toldBy(run) : {};
}

/** What runs take of a budget of money. One that is still open takes its whole limit. */
export function countedUsd(state: Deliberation, runs: readonly Run[]): number {
  return sumOf(runs, (run) => counted(state, run));
}

/** Whether an attempt has ended that nothing puts a figure on, so that nobody can say what is left. */
export function hasUnknownAttempt(state: Deliberation): boolean {
  return runsIn(state).some((run) => {
    const cost = run.method === 'execute' ? costOf(state, run) : undefined;
    return cost && !isOpen(run) && cost.costUsd === undefined && estimateFor(state, run) === undefined;
  });
}

/** What the agent has said that such a run costs. Talk has no price, unless the agent is free. */
export function priceOf(state: Deliberation, run: Pick<Run, 'agent' | 'method'>): number | undefined {
  const usual = state.terms.members.find(({ id }) => id === run.agent)?.costUsd;
  if (run.method === 'review') return usual;
  if (run.method !== 'execute') return usual === 0 ? 0 : undefined;

  return answersTo(state, 'bid').find(({ agent }) => agent === run.agent)?.reply?.costUsd ?? usual;
}

/** Nothing for a run that cost nothing, or has told nothing yet. */
function costOf(state: Deliberation, run: Run): Cost | undefined {
  const { agent, subtask, round, end, meter } = run;
  const { costUsd, tokens } = toldBy(run);
  const isWork = run.method === 'execute' || run.method === 'review';
  const wasInterrupted = end === 'interrupted' || undefined;

  // A bid or a vote that names no spending at all was made without a model.
  const mayBeFree = end === undefined || end === 'refused' || (!isWork && !wasInterrupted);
  if (mayBeFree && costUsd === undefined && !tokens) return undefined;

  const price = costUsd === undefined ? priceOf(state, run) : undefined;
  const isEstimate = costUsd === undefined ? price !== undefined : meter?.isEstimate || wasInterrupted;

  return {
    agent,
    method: run.method as Method,
    subtask,
    attempt: isWork ? round : undefined,
    costUsd: costUsd ?? price,
    tokens,
    isEstimate: isEstimate || undefined,
    wasInterrupted,
  };
}

/**
 * An unknown cost is never free. It counts as the agent's price; without one, an attempt counts as the agent's usual
 * cost, a run that was cut short as its whole limit, and any other as a share of its limit.
 */
function counted(state: Deliberation, run: Run): number {
  const { limitUsd = 0, meter, end } = run;
  const read = meter?.costUsd;
  if (isOpen(run)) return Math.max(limitUsd, read ?? 0);

  // One more response may have been under way after the last reading.
  if (end === 'interrupted' && meter && read !== undefined)
    return Math.max(read, Math.min(limitUsd, read + meter.stepUsd));

  const cost = costOf(state, run);
  if (!cost || cost.costUsd !== undefined) return cost?.costUsd ?? 0;

  if (end === 'interrupted') return run.limitUsd ?? estimateFor(state, run) ?? 0;
  return run.method === 'execute' ? (estimateFor(state, run) ?? limitUsd) : UNREPORTED_SHARE * limitUsd;
}

function toldBy({ reported, meter }: Run): Spent {
  return { costUsd: reported?.costUsd ?? meter?.costUsd, tokens: reported?.tokens ?? meter?.tokens };
}

function estimateFor(state: Deliberation, { method, subtask, round = 0 }: Run): number | undefined {
  return method === 'execute' ? findPart(state, subtask)?.attempts[round - 1]?.estimate.usd : undefined;
}
