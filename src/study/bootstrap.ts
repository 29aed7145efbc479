import { entryIn, quantile } from '../base/collections.js';
import { seededRandom } from '../base/random.js';

const RESAMPLES = 1000;
const FEWEST_GROUPS = 5;

/** A figure with its 95% interval. Null stands for what the data cannot give. */
export interface Figure {
  value: number | null;
  low: number | null;
  high: number | null;
}

export function grouped<Item extends { group: string }>(items: readonly Item[]): Item[][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) entryIn(groups, item.group, () => []).push(item);
  return [...groups.values()];
}

/** A percentile bootstrap that draws whole groups, since the tasks of one group rise and fall together. */
export function bootstrap<Group>(
  groups: readonly Group[],
  statistic: (sample: readonly Group[]) => number,
  seed: number,
): Figure {
  const value = rounded(statistic(groups));
  if (value === null || groups.length < FEWEST_GROUPS) return { value, low: null, high: null };

  const random = seededRandom(seed, 'bootstrap');
  const draw = () => groups[Math.floor(random() * groups.length)] as Group;
  // A resample without a success has an endless cost per success. Leaving it out would narrow the interval.
  const values = Array.from({ length: RESAMPLES }, () => statistic(groups.map(draw))).filter(
    (each) => !Number.isNaN(each),
  );

  return { value, low: rounded(quantile(values, 0.025)), high: rounded(quantile(values, 0.975)) };
}

/** Pairs each group with its counterpart, so that a comparison draws the same groups for both sides. */
export function compared<Group>(
  sides: { own: readonly Group[]; reference: readonly Group[] },
  contrast: (own: readonly Group[], reference: readonly Group[]) => number,
  seed: number,
): Figure {
  const pick = (side: readonly Group[], sample: readonly number[]) =>
    sample.map((index) => side[index] as Group);
  const statistic = (sample: readonly number[]) =>
    contrast(pick(sides.own, sample), pick(sides.reference, sample));

  return bootstrap([...sides.own.keys()], statistic, seed);
}

export function rounded(value: number | undefined): number | null {
  return value !== undefined && Number.isFinite(value) ? Number(value.toPrecision(5)) : null;
}
