import { isDeepStrictEqual } from 'node:util';
import { overlay } from '../policy.js';
import type { Budget } from '../task.js';
import { apply } from './apply.js';
import type { Resumed } from './events.js';
import { isOpen } from './runs.js';
import { countedUsd, runsIn } from './spending.js';
import type { Deliberation } from './state.js';

/** What the one who takes a task up has agreed to spend on it. */
export interface Cap {
  /** Each limit that it sets replaces the task's, and counts what was spent before. */
  budget?: Budget;
  /** The most that may be spent from now on. It never raises the task's own budget. */
  moreUsd?: number;
}

/** The event that takes up what another process left, or nothing if no agent was at work and the budget stays. */
export function resumption(state: Deliberation, { budget: given, moreUsd }: Cap): Resumed | undefined {
  const stored = state.task.budget ?? {};
  const budget = overlay(stored, given);
  if (moreUsd !== undefined) budget.usd = Math.min(budget.usd ?? Infinity, takenUsd(state) + moreUsd);

  if (!isDeepStrictEqual(budget, stored)) return { type: 'resumed', budget };
  return runsIn(state).some(isOpen) ? { type: 'resumed' } : undefined;
}

/** What the task has taken of a budget, with its open runs counted as lost. */
export function takenUsd(state: Deliberation): number {
  const stopped = apply(state, { type: 'cancelled', at: state.now });
  return countedUsd(stopped, runsIn(stopped));
}
