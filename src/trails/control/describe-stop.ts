import { percent } from '../../base/phrases.js';
import type { Explanation } from './explain.js';

/** Why a route stops where it does, which for an empty route is why there is no hint. */
export function describeStop({ stop, steps, threshold, candidates }: Explanation): string {
  switch (stop.reason) {
    case 'end':
      if (candidates.length === 0) return 'no capability is registered.';
      return steps.length ? 'similar tasks ended there.' : 'similar tasks made no further call.';
    case 'pinned':
      return steps.length ? 'the pin ends there.' : 'nothing is left of the pin.';
    case 'longest':
      return 'a hint names no more steps than that.';
    case 'no-evidence':
      return `${stop.id} fits best, but no similar task has used it lately.`;
    case 'unsure':
      return `${stop.id} fits best, but at ${percent(stop.confidence)} it is under the ${percent(threshold)} that a step needs.`;
    case 'failing':
      return `${stop.id} fits best, but it keeps failing.`;
    case 'loop':
      return `${stop.id} fits best, but the route has named it already.`;
    case 'destructive':
      return `${stop.id} fits best, but it is destructive and the task does not ask for it.`;
  }
}
