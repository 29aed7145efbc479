import { sumOf } from '../../base/collections.js';
import { counted } from '../../base/phrases.js';
import { dayOf } from '../../base/time.js';
import type { Draw, StoredRun } from '../facts.js';

// Whether hints do harm, tested by betting. Given how a task went, we bet on whether its hint was withheld, at the
// true odds of the draw. Unless withheld tasks do better, no such bet gains on average. So by Ville's inequality
// the chance that a wealth of 1 ever reaches 40 is at most 2.5%, however often it is looked at.
const PROOF = 40;
/** Each suits a harm of about that many standard deviations. Times `MAX_SCORE`, none can lose everything. */
const STAKES = [0.15, 0.3, 0.45];
const MAX_SCORE = 2;
/** Some of the wealth is held back and paid in ever more slowly, so that a harm which begins late is still found. */
const RESERVE = { share: 0.25, tasks: 100 };
/** A tenth of tasks is too few to prove much, so while the latest ones have gained this much, half are withheld. */
const SUSPICION = { stake: 0.4, level: 2, withhold: 0.5 };
/** In tasks. Each further proof of harm doubles the rest. */
const REST = { first: 300, longest: 4800 };
/** What is usual is a mean over about this many tasks. */
const MEMORY = 200;
const LEAST_DEVIATION = 0.2;

/** `cost` is tokens per success. */
export type Measure = 'success' | 'cost';

interface Bets {
  /** By stake. */
  wealth: number[];
  /** What a bettor would have gained who began at the best moment. */
  streak: number;
  tasks: number;
  meanSquare: number;
}

/** Hints are off, because tasks did clearly better without them. */
export interface Suspension {
  since: number;
  /** What was worse with hints. */
  measure: Measure;
  /** Until hints are tried again. */
  tasksLeft: number;
}

/** The comparison of shown with withheld hints, since hints were last turned on. */
export interface Trial {
  bets: Record<Measure, Bets>;
  usual: { success: number; tokens: number };
  suspensions: number;
  suspension?: Suspension;
}

export function newTrial(suspensions = 0): Trial {
  const bets = { wealth: STAKES.map(() => 1 - RESERVE.share), streak: 1, tasks: 0, meanSquare: 0.25 };
  return { bets: { success: bets, cost: bets }, usual: { success: 0.5, tokens: 0 }, suspensions };
}

/** The chance that the next hint is withheld. */
export function chanceOfWithholding({ bets }: Trial, usual: number): number {
  const isSuspect = Math.max(bets.success.streak, bets.cost.streak) >= SUSPICION.level;
  return isSuspect ? Math.max(usual, SUSPICION.withhold) : usual;
}

export function describeSuspension({ since, measure, tasksLeft }: Suspension): string {
  const finding = measure === 'success' ? 'succeeded more often' : 'spent fewer tokens per success';
  return (
    `Trails turned their hints off on ${dayOf(since)}: tasks ${finding} without them. ` +
    `They go on learning, and try hints again after ${counted(tasksLeft, 'more task')}.`
  );
}

export function trialAfter(trial: Trial, run: Pick<StoredRun, 'at' | 'outcome' | 'tokens' | 'draw'>): Trial {
  const { suspension, suspensions } = trial;
  if (suspension) {
    const tasksLeft = suspension.tasksLeft - 1;
    return tasksLeft > 0 ? { ...trial, suspension: { ...suspension, tasksLeft } } : newTrial(suspensions);
  }
  if (!run.draw) return trial;

  const next = withBets(trial, run.draw, Number(run.outcome === 'accepted'), run.tokens);
  const { success, cost } = next.bets;
  if ((wealthOf(success) + wealthOf(cost)) / 2 < PROOF) return next;

  // Fewer successes also raise the cost of each, so success is named wherever it alone would convince.
  const measure = wealthOf(success) >= Math.min(PROOF, wealthOf(cost)) ? 'success' : 'cost';
  const tasksLeft = Math.min(REST.longest, REST.first * 2 ** suspensions);
  return { ...next, suspensions: suspensions + 1, suspension: { since: run.at, measure, tasksLeft } };
}

function withBets(trial: Trial, draw: Draw, success: number, tokens: number | undefined): Trial {
  const bets = { ...trial.bets };
  const usual = { ...trial.usual };

  bets.success = bet(bets.success, draw, success - usual.success);
  if (tokens) {
    // The task's success, less the successes that its tokens usually buy.
    bets.cost = bet(bets.cost, draw, success - (usual.success * tokens) / (usual.tokens || tokens));
    usual.tokens = meanWith(usual.tokens, tokens, bets.cost.tasks);
  }
  usual.success = meanWith(usual.success, success, bets.success.tasks + 1);
  return { ...trial, bets, usual };
}

/** `surplus` is how much better than usual the task went. */
function bet({ wealth, streak, tasks, meanSquare }: Bets, draw: Draw, surplus: number): Bets {
  const deviation = Math.max(LEAST_DEVIATION, Math.sqrt(meanSquare));
  const score = Math.max(-MAX_SCORE, Math.min(MAX_SCORE, surplus / deviation));
  const gainAt = (stake: number) => 1 + stake * score * (Number(draw.withheld) - draw.chance);
  const paidIn = reserveAfter(tasks) - reserveAfter(tasks + 1);

  return {
    wealth: STAKES.map((stake, index) => ((wealth[index] as number) + paidIn) * gainAt(stake)),
    streak: Math.max(1, streak * gainAt(SUSPICION.stake)),
    tasks: tasks + 1,
    meanSquare: meanWith(meanSquare, surplus ** 2, tasks + 2),
  };
}

function reserveAfter(tasks: number): number {
  return (RESERVE.share * RESERVE.tasks) / (RESERVE.tasks + tasks);
}

function wealthOf({ wealth }: Bets): number {
  return sumOf(wealth, Number) / wealth.length;
}

function meanWith(mean: number, value: number, count: number): number {
  return mean + (value - mean) / Math.min(count, MEMORY);
}
