import { quantile } from '../../base/collections.js';

const Z = 1.96;

/** A figure with its 95% interval. */
export interface Estimate {
  value: number;
  low: number;
  high: number;
}

/** Wilson's interval, which holds for few trials and for shares near 0 or 1. */
export function shareOf(hits: number, trials: number): Estimate | undefined {
  if (trials === 0) return undefined;

  const centre = (hits + Z ** 2 / 2) / (trials + Z ** 2);
  const reach = (Z * Math.sqrt((hits * (trials - hits)) / trials + Z ** 2 / 4)) / (trials + Z ** 2);
  return { value: hits / trials, low: Math.max(0, centre - reach), high: Math.min(1, centre + reach) };
}

/** From ranks alone, since token counts have a long tail. Fewer than six values bound no median at 95%. */
export function medianOf(values: readonly number[]): Estimate | undefined {
  if (values.length < 6) return undefined;

  const sorted = values.toSorted((a, b) => a - b);
  const rank = Math.max(0, Math.floor((values.length - Z * Math.sqrt(values.length) - 1) / 2));
  return {
    value: quantile(sorted, 0.5) as number,
    low: sorted[rank] as number,
    high: sorted.at(-1 - rank) as number,
  };
}
