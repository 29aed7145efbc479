import type { Spent } from '../agent.js';
import { dollars } from '../narrate.js';
import type { Estimate } from './events.js';
import { type Attempt, absencesFrom, answersTo, type Deliberation, type Part } from './state.js';

const ROUNDING = 1e-9;
const UNITS = [
  { unit: 'usd', field: 'costUsd', word: dollars },
  { unit: 'tokens', field: 'tokens', word: (amount: number) => `${Math.round(amount)} tokens` },
] as const;

/** What an attempt reported of its cost, whether or not it produced a result. */
export function spentOn(part: Part, { attempt }: Attempt): Spent {
  const { costUsd, tokens } =
    answersTo(part, 'execute', attempt)[0]?.reply ?? absencesFrom(part, 'execute', attempt)[0] ?? {};
  return { costUsd, tokens };
}

/** Totals as reported. One is missing where any attempt did not report it. */
export function knownSpending(state: Deliberation): { usd?: number; tokens?: number } {
  return {
    usd: total(state, 'costUsd', () => undefined),
    tokens: total(state, 'tokens', () => undefined),
  };
}

export function timeLeft({ task, activeMs }: Deliberation): number | undefined {
  return task.budget?.ms === undefined ? undefined : task.budget.ms - activeMs;
}

/** Why the budget has no room for one more attempt, if it has none. Running attempts count at their estimates. */
export function budgetObjection(state: Deliberation, next: Estimate): string | undefined {
  const budget = state.task.budget ?? {};

  if ((timeLeft(state) ?? Number.POSITIVE_INFINITY) <= (next.ms ?? 0)) {
    return `The budget of ${budget.ms} ms leaves no time for another attempt.`;
  }

  for (const { unit, field, word } of UNITS) {
    const limit = budget[unit];
    if (limit === undefined) continue;

    const used = total(state, field, ({ estimate }) => estimate[unit]);
    const needed = next[unit];
    if (used === undefined)
      return `An attempt's cost is unknown, so the budget of ${word(limit)} cannot be kept.`;

    const fits = needed === undefined ? used < limit : used + needed <= limit + ROUNDING;
    if (fits) continue;

    const need = needed === undefined ? '' : `, and the next attempt needs about ${word(needed)}`;
    return `Of the budget of ${word(limit)}, ${word(used)} is spent${need}.`;
  }
  return undefined;
}

function total(
  state: Deliberation,
  field: keyof Spent,
  unreported: (attempt: Attempt) => number | undefined,
): number | undefined {
  let sum = talk(state, field);
  if (state.task.kind === 'question') return sum;

  for (const part of state.parts) {
    for (const attempt of part.attempts) {
      const amount = spentOn(part, attempt)[field] ?? unreported(attempt);
      if (amount === undefined) return undefined;
      sum += amount;
    }
  }
  return sum;
}

/** What planning, bidding, arguing, voting and reviewing reported. */
function talk(state: Deliberation, field: keyof Spent): number {
  let sum = 0;
  for (const { answers, absences } of [state, ...state.parts]) {
    for (const { reply } of answers) {
      if (reply && typeof reply === 'object' && 'spent' in reply) sum += reply.spent?.[field] ?? 0;
    }
    for (const absence of absences) {
      if (absence.method !== 'execute') sum += absence[field] ?? 0;
    }
  }
  return sum;
}
