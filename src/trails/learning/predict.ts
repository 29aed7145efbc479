import { sumOf } from '../../base/collections.js';
import type { Scored } from './confidence.js';
import type { Knowledge } from './experience.js';
import { type Exponents, scoreOf, startingExponents } from './exponents.js';
import { TERMINUS } from './field.js';
import { NextCall } from './next-call.js';
import type { Recall } from './recall.js';
import { sayOfVote } from './rivalry.js';
import { SIGNALS, SOURCES } from './signals.js';

const STARTS = SIGNALS.map(({ start }) => start);
const BY_STEP = SIGNALS.flatMap(({ ofCall }, place) => (ofCall ? [{ ofCall, place }] : []));

export interface Option {
  /** `TERMINUS` for END, and undefined for all the capabilities that were not scored one by one. */
  id: string | undefined;
  signals: number[];
  byProduct: number;
  /** Its share in the vote of the nearest tasks. */
  byVote: number;
  /** The two together. */
  probability: number;
}

export function exponentsOf({ experience }: Knowledge): Exponents {
  experience.exponents ??= startingExponents([...STARTS, ...SOURCES.map(() => 0)]);
  return experience.exponents;
}

/** The probability of each way to go on from `soFar`. They sum to 1. */
export function predict(recall: Recall, soFar: readonly string[]): Option[] {
  const step = new NextCall(recall, soFar);
  const unlisted = recall.presentCount - step.candidates.length - Number(recall.isPresent(step.last));

  const options = step.candidates.map((id) => optionOf(id, signalsOf(step, id)));
  options.push(
    optionOf(
      TERMINUS,
      SIGNALS.map((signal) => signal.ofEnd?.(step) ?? 0),
    ),
  );
  if (unlisted > 0)
    options.push(
      optionOf(
        undefined,
        SIGNALS.map((signal) => signal.ofRest?.(step, unlisted) ?? 0),
      ),
    );

  const exponents = exponentsOf(recall.knowledge);
  const scores =
    recall.knowledge.settings.combine === 'product' ? products(exponents, options) : sums(exponents, options);
  const total = sumOf(scores, (score) => score);

  const votes = sumOf(options, ({ id }) => (id === undefined ? 0 : step.next.weightOf(id)));
  const say = votes && sayOfVote(recall.knowledge.experience.rivalry);

  options.forEach((option, index) => {
    option.byProduct = (scores[index] as number) / total;
    option.byVote = votes && option.id !== undefined ? step.next.weightOf(option.id) / votes : 0;
    option.probability = (1 - say) * option.byProduct + say * option.byVote;
  });
  return options;
}

function signalsOf(step: NextCall, id: string): number[] {
  const { recall } = step;
  const fit = recall.fitOf(id);
  fit.signals ??= SIGNALS.map((signal) => signal.ofFit?.(fit, recall) ?? 0);

  const signals = fit.signals.slice();
  for (const { ofCall, place } of BY_STEP) signals[place] = ofCall(step, id, fit);
  return signals;
}

/** The options that name a capability or END, likeliest first. */
export function ranked(options: readonly Pick<Option, 'id' | 'probability'>[]): Scored[] {
  return options
    .filter((option): option is Scored => option.id !== undefined)
    .sort((a, b) => b.probability - a.probability);
}

/** Each signal raised to its exponent, with its source's exponent shared out. Their product is the score. */
export function factorsOf({ values }: Exponents, { signals }: Option): number[] {
  return SIGNALS.map(({ start }, place) => {
    const source = SOURCES.findIndex((places) => places.includes(place));
    const exponent =
      (values[place] as number) + (source < 0 ? 0 : start * (values[SIGNALS.length + source] as number));
    return Math.exp(exponent * (signals[place] as number));
  });
}

function optionOf(id: string | undefined, signals: number[]): Option {
  for (const places of SOURCES) {
    let total = 0;
    for (const place of places) total += (STARTS[place] as number) * (signals[place] as number);
    signals.push(total);
  }
  return { id, signals, byProduct: 0, byVote: 0, probability: 0 };
}

function products(exponents: Exponents, options: readonly Option[]): number[] {
  const logarithms = options.map(({ signals }) => scoreOf(exponents, signals));
  const largest = Math.max(...logarithms);
  return logarithms.map((logarithm) => Math.exp(logarithm - largest));
}

/** The same factors added up, so that no one of them can veto. It is there to be compared with. */
function sums(exponents: Exponents, options: readonly Option[]): number[] {
  return options.map((option) => sumOf(factorsOf(exponents, option), Number));
}
