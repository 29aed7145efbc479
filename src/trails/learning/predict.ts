import { sumOf } from '../collections.js';
import type { Knowledge } from './experience.js';
import { type Exponents, scoreOf, startingExponents } from './exponents.js';
import { TERMINUS } from './field.js';
import type { Recall } from './recall.js';
import { SIGNALS } from './signals.js';
import { Step } from './step.js';

export interface Option {
  /** `TERMINUS` for END, and undefined for all the capabilities that were not scored one by one. */
  id: string | undefined;
  signals: number[];
  probability: number;
}

export function exponentsOf({ experience }: Knowledge): Exponents {
  experience.exponents ??= startingExponents(SIGNALS.map(({ start }) => start));
  return experience.exponents;
}

/** The probability of each way to go on from `soFar`. They sum to 1. */
export function predict(recall: Recall, soFar: readonly string[]): Option[] {
  const step = new Step(recall, soFar);
  const unlisted = recall.presentCount - step.candidates.length - Number(recall.isPresent(step.last));

  const options = step.candidates.map((id): Option => {
    const fit = recall.fitOf(id);
    return { id, signals: SIGNALS.map((signal) => signal.ofCall?.(step, id, fit) ?? 0), probability: 0 };
  });
  options.push({ id: TERMINUS, signals: SIGNALS.map((signal) => signal.ofEnd?.(step) ?? 0), probability: 0 });
  if (unlisted > 0) {
    const signals = SIGNALS.map((signal) => signal.ofRest?.(step, unlisted) ?? 0);
    options.push({ id: undefined, signals, probability: 0 });
  }

  const exponents = exponentsOf(recall.knowledge);
  const scores =
    recall.knowledge.settings.combine === 'product' ? products(exponents, options) : sums(exponents, options);
  const total = sumOf(scores, (score) => score);

  options.forEach((option, index) => {
    option.probability = (scores[index] as number) / total;
  });
  return options;
}

function products(exponents: Exponents, options: readonly Option[]): number[] {
  const logarithms = options.map(({ signals }) => scoreOf(exponents, signals));
  const largest = Math.max(...logarithms);
  return logarithms.map((logarithm) => Math.exp(logarithm - largest));
}

/** The same factors added up, so that no one of them can veto. It is there to be compared with. */
function sums({ values }: Exponents, options: readonly Option[]): number[] {
  return options.map(({ signals }) =>
    signals.reduce((total, signal, index) => total + Math.exp((values[index] as number) * signal), 0),
  );
}
