import { quantile } from '../../base/collections.js';
import type { StoredRun } from '../facts.js';
import { calibrate, remembering } from './confidence.js';
import { type Context, contextOf, joinProfile, tidy } from './contexts.js';
import type { Habit, Knowledge } from './experience.js';
import { learn } from './exponents.js';
import { decay, deposit, efficiencyOf, qualityOf, routeOf, TERMINUS } from './field.js';
import { exponentsOf, type Option, predict, ranked } from './predict.js';
import { Recall, strengthAt } from './recall.js';
import { noticeChange } from './replacements.js';
import { noteWinner } from './rivalry.js';
import { trialAfter } from './trial.js';

/** Of a long run, only this many steps are kept as a trail, and fewer are trained on. */
const MAX_TRAIL_STEPS = 40;
const MAX_EXAMPLES = 12;
const MAX_TRAILS = 8;
const RECENT = 20;
/** Runs of one task this close together are attempts at it, and none could have advised another. */
const BURST_MS = 60_000;
const ARGUMENT_MEMORY = 0.7;

/** Folds one run into the experience. Runs must come in order of time. */
export function absorb(knowledge: Knowledge, run: StoredRun, vector?: Float32Array): void {
  const { experience, settings, fading } = knowledge;
  const topic = { terms: run.terms, vector };
  const route = routeOf(run.calls).slice(0, MAX_TRAIL_STEPS);

  // Recalled before the run leaves any trace, or it would be trained on its own answer.
  const recall = run.outcome === 'abandoned' ? undefined : new Recall(knowledge, topic, run.at);
  const context = contextOf(experience.contexts, topic);
  if (recall && run.outcome === 'accepted' && settings.ranking === 'learned') train(recall, context, route);

  const reward = rewardOf(knowledge, run, context);
  deposit(experience.field, run, settings.reward.rate * reward, fading);
  if (recall && reward > 0) {
    layTrail(knowledge, context, route, reward, run.at);
    for (const id of route) joinProfile(experience.contexts, context, id, recall.nearness);
  }

  updateHabits(knowledge, run, context);
  updateTallies(knowledge, run, context);
  tidy(experience.contexts, settings.maxContexts, (each) =>
    decay(1 + Math.log(each.runs), run.at - each.at, fading.halfLifeOf(TERMINUS)),
  );
}

function train(recall: Recall, context: Context, route: readonly string[]): void {
  const { knowledge, now } = recall;
  const optionsAfter = remembering((soFar) => predict(recall, soFar));
  const steps = [...route, TERMINUS].slice(0, MAX_EXAMPLES).map((id, step) => {
    return { id, options: optionsAfter(route.slice(0, step)) };
  });

  const isAnotherAttempt = context.trails.some(({ at }) => now - at < BURST_MS);
  if (knowledge.settings.learnExponents && knowledge.settings.combine === 'product' && !isAnotherAttempt) {
    const examples = steps
      .filter(({ id }) => id === TERMINUS || recall.isPresent(id))
      .map(({ id, options }) => ({
        options: options.map(({ signals, byProduct }) => ({ signals, probability: byProduct })),
        taken: placeOf(id, options),
      }));
    calibrate(recall, (soFar) => ranked(optionsAfter(soFar)), route);
    learn(exponentsOf(knowledge), examples);
    for (const { id, options } of steps) noteWinner(knowledge.experience.rivalry, options, id);
  }
  noticeChange(knowledge, route, steps);
}

/** A capability that was not on the shortlist is one of "the rest", which come last. */
function placeOf(id: string, options: readonly Option[]): number {
  const place = options.findIndex((option) => option.id === id);
  return place < 0 ? options.length - 1 : place;
}

/** Quality times efficiency, and more where the quality beats the context's running mean. */
function rewardOf({ settings }: Knowledge, run: StoredRun, context: Context): number {
  const { costAware, baselineTokens, surprise } = settings.reward;
  const quality = qualityOf(run, settings);
  const efficiency = costAware
    ? efficiencyOf(run.tokens, quantile(context.tokens, 0.5) ?? baselineTokens)
    : 1;
  const lead = context.runs ? Math.max(0, quality - context.meanQuality) : 0;

  return quality * efficiency * (1 + surprise * lead);
}

function layTrail(knowledge: Knowledge, context: Context, steps: string[], reward: number, at: number): void {
  const known = context.trails.find((trail) => trail.steps.join('\n') === steps.join('\n'));
  const others = context.trails
    .filter((trail) => trail !== known)
    .sort((a, b) => strengthAt(knowledge, b, at) - strengthAt(knowledge, a, at));

  const strength = reward + (known ? strengthAt(knowledge, known, at) : 0);
  context.trails = [{ steps, strength, runs: 1 + (known?.runs ?? 0), at }, ...others].slice(0, MAX_TRAILS);
}

function updateHabits(knowledge: Knowledge, run: StoredRun, context: Context): void {
  const { at, calls, outcome } = run;

  for (const id of new Set(calls.map(({ capability }) => capability))) {
    const habit = habitAt(knowledge, id, at);
    const working = calls.findLast((call) => call.capability === id && call.ok);
    knowledge.experience.habits.set(id, habit);

    if (working && outcome !== 'abandoned') {
      Object.assign(habit, { uses: habit.uses + 1, breakdowns: 0, abandonments: 0 });
      habit.args = sharesAfter(habit.args, working.args ?? []);
      context.setbacks = context.setbacks.filter((setback) => setback.id !== id);
      continue;
    }

    // One hard task, tried many times, says little about the capability.
    const isNewSetback = !context.setbacks.some((setback) => setback.id === id);
    if (!working) habit.breakdowns += 1;
    else if (isNewSetback) habit.abandonments += 1;
    context.setbacks = [...context.setbacks, { id, broke: !working, at }].slice(-2 * RECENT);
  }
}

export function habitAt({ experience, fading }: Knowledge, id: string, now: number): Habit {
  const habit = experience.habits.get(id);
  const left = decay(1, now - (habit?.at ?? now), fading.halfLifeOf(id));
  const { uses = 0, breakdowns = 0, abandonments = 0, args = new Map() } = habit ?? {};

  return {
    uses: uses * left,
    breakdowns: breakdowns * left,
    abandonments: abandonments * left,
    at: now,
    args,
  };
}

function sharesAfter(shares: Habit['args'], names: readonly string[]): Habit['args'] {
  const memory = shares.size ? ARGUMENT_MEMORY : 0;
  const shareOf = (name: string) =>
    memory * (shares.get(name) ?? 0) + (1 - memory) * Number(names.includes(name));

  return new Map([...shares.keys(), ...names].map((name) => [name, shareOf(name)]));
}

function updateTallies({ experience, settings }: Knowledge, run: StoredRun, context: Context): void {
  context.runs += 1;
  context.at = run.at;
  context.meanQuality += (qualityOf(run, settings) - context.meanQuality) / Math.min(context.runs, RECENT);
  if (run.tokens && run.outcome !== 'abandoned')
    context.tokens = [...context.tokens, run.tokens].slice(-RECENT);

  experience.runs += 1;
  experience.trial = trialAfter(experience.trial, run);
  experience.recentOutcomes = [...experience.recentOutcomes, Number(run.outcome === 'accepted')].slice(
    -RECENT,
  );
}
