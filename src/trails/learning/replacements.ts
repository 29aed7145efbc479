import type { Knowledge } from './experience.js';
import { TERMINUS } from './field.js';
import type { Option } from './predict.js';

const CONFIDENT = 0.6;
/** The first surprise already lowers the old capability's odds, so the next ones need less. */
const STILL_EXPECTED = 0.15;

/**
 * Counts the accepted runs in a row that use one capability where another was expected. Decay alone would take
 * dozens of runs to follow a swapped test runner. `steps` are the run's calls, each with what was predicted.
 */
export function noticeChange(
  { experience: { replacements }, settings }: Knowledge,
  route: readonly string[],
  steps: readonly { id: string; options: readonly Option[] }[],
): void {
  if (settings.changeAfter === 0) return;

  for (const id of route) replacements.delete(id);
  const counted = new Set(route);

  for (const { id: used, options } of steps) {
    for (const { id: expected, probability } of options) {
      if (used === TERMINUS || !expected || probability < STILL_EXPECTED || counted.has(expected)) continue;

      const known = replacements.get(expected);
      const isSettled = known !== undefined && known.runs >= settings.changeAfter;
      if (known?.by === used) replacements.set(expected, { by: used, runs: known.runs + 1 });
      else if (probability >= CONFIDENT && !isSettled) replacements.set(expected, { by: used, runs: 1 });
      else continue;
      counted.add(expected);
    }
  }
}
