import { entryIn } from '../../base/collections.js';
import type { Knowledge } from './experience.js';
import { type Exponents, learn, scoreOf, startingExponents } from './exponents.js';
import { TERMINUS } from './field.js';
import type { Recall } from './recall.js';

/** A walk ends where the whole route is less likely than this. */
const LEAST_JOINT = 0.05;
const MAX_EXAMPLES = 4;

export interface Scored {
  id: string;
  probability: number;
}

/** The ways to go on from `soFar`, likeliest first. END is among them. */
export type Ranking = (soFar: readonly string[]) => readonly Scored[];

/** One step of the likeliest route. */
export interface Stride {
  id: string;
  /** That the task uses this capability at all, which is what makes a hint right. */
  confidence: number;
  signals: number[];
}

const logit = (share: number) => Math.log((share + 0.01) / (1.01 - share));
const logistic = (score: number) => 1 / (1 + Math.exp(-score));

/** At the start, confidence is the route's joint probability, raised a little where near tasks agree. */
const STARTING_VALUES = [0, 0.8, 0, 0.3, 0, 0, 0];

function calibrationOf({ experience }: Knowledge): Exponents {
  experience.calibration ??= startingExponents(STARTING_VALUES);
  return experience.calibration;
}

/** Follows the likeliest call from `soFar` until END is likeliest. */
export function* walk(recall: Recall, soFar: readonly string[], rank: Ranking): Generator<Stride> {
  const path = [...soFar];
  let joint = 1;

  while (joint >= LEAST_JOINT) {
    const [best] = rank(path);
    if (!best || best.id === TERMINUS) return;

    const { id, probability } = best;
    joint *= probability;

    const signals = [
      1,
      logit(joint),
      logit(probability),
      2 * recall.shareUsing(id),
      4 * recall.shareOfContexts(recall.fitOf(id)),
      2 * (recall.neighbours[0]?.similarity ?? 0),
      Number(path.length > soFar.length),
    ];
    yield { id, signals, confidence: logistic(scoreOf(calibrationOf(recall.knowledge), signals)) };
    path.push(id);
  }
}

/** Teaches confidence which steps of the route it would have hinted were used. */
export function calibrate(recall: Recall, rank: Ranking, route: readonly string[]): void {
  const examples = [];

  for (const { id, signals, confidence } of walk(recall, [], rank)) {
    const used = { signals, probability: confidence };
    const unused = { signals: signals.map(() => 0), probability: 1 - confidence };
    if (examples.push({ options: [used, unused], taken: route.includes(id) ? 0 : 1 }) >= MAX_EXAMPLES) break;
  }
  learn(calibrationOf(recall.knowledge), examples);
}

/** Works each ranking out once. */
export function remembering<Result>(
  rank: (soFar: readonly string[]) => Result,
): (soFar: readonly string[]) => Result {
  const known = new Map<string, Result>();
  return (soFar) => entryIn(known, soFar.join('\n'), () => rank(soFar));
}
