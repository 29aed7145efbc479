import { advise, type RouteStep, type Situation, type Stop } from '../advice/advise.js';
import type { Failing } from '../advice/failing.js';
import type { Advice } from '../answers.js';
import type { Pin } from '../inputs.js';
import { successorOf } from '../learning/experience.js';
import { exponentsOf, factorsOf, predict } from '../learning/predict.js';
import { SIGNALS } from '../learning/signals.js';

const SHOWN = 5;

export interface Explanation {
  advice: Advice;
  /** The hinted route, step by step, and why it goes no further. With no steps, `stop` is why there is no hint. */
  steps: RouteStep[];
  stop: Stop;
  /** The confidence that a step needs. */
  threshold: number;
  pin: Pin | undefined;
  /** Each factor is a signal raised to its exponent, strongest first. Empty under the published ranking. */
  candidates: { id: string; probability: number; factors: { signal: string; factor: number }[] }[];
  /** What worked on the nearest tasks. */
  similar: { similarity: number; route: readonly string[]; runs: number; at: number }[];
  failing: Failing[];
  replaced: { id: string; by: string }[];
}

export function explain(situation: Situation): Explanation {
  const { recall, soFar, pin } = situation;
  const { knowledge } = recall;
  const reasoning = advise(situation);
  const options = knowledge.settings.ranking === 'learned' ? predict(recall, soFar) : [];

  const strongestFactors = (id: string) =>
    options
      .filter((option) => option.id === id)
      .flatMap((option) => factorsOf(exponentsOf(knowledge), option))
      .map((factor, place) => ({ signal: SIGNALS[place]?.name ?? '', factor }))
      .filter(({ factor }) => factor !== 1)
      .sort((a, b) => Math.abs(Math.log(b.factor)) - Math.abs(Math.log(a.factor)));

  return {
    ...reasoning,
    threshold: knowledge.settings.hints.confidence,
    pin,
    candidates: reasoning.advice.next
      .slice(0, SHOWN)
      .map((each) => ({ ...each, factors: strongestFactors(each.id) })),
    similar: recall.trails
      .slice(0, SHOWN)
      .map(({ similarity, steps, runs, at }) => ({ similarity, route: steps, runs, at })),
    replaced: recall.shortlist
      .map((id) => ({ id, by: successorOf(knowledge, id) }))
      .filter(({ id, by }) => id !== by),
  };
}
