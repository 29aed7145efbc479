import { dollars } from '../../../src/base/phrases.js';

/** A cost that nobody reported is never shown as zero, and an estimate says that it is one. */
export function price(usd: number | undefined, isEstimate = false): string {
  if (usd === undefined) return 'cost unknown';
  return `${isEstimate ? 'about ' : ''}${dollars(usd)}`;
}
