import type { Explanation } from '../../trails/control/explain.js';
import type { Pin } from '../../trails/inputs.js';
import { oneLine } from '../output.js';

export const NOTHING_YET =
  'No tasks yet. Connect a host with "formicary connect", or run "formicary trails import".';

export const percent = (share: number) => `${Math.round(100 * share)}%`;
export const counted = (count: number, noun: string) => `${count} ${count === 1 ? noun : pluralOf(noun)}`;
export const arrows = (route: readonly string[]) => route.join(' → ') || '(no calls)';

function pluralOf(noun: string): string {
  return noun.endsWith('y') ? `${noun.slice(0, -1)}ies` : `${noun}s`;
}

export function describePin({ name, mode, capabilities, whenToUse }: Pin): string {
  const ids = mode === 'sequence' ? arrows(capabilities) : capabilities.join(', ');
  return oneLine(`${name} (${mode}): ${ids}, for "${whenToUse}"`, 300);
}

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
    case 'destructive':
      return `${stop.id} fits best, but it is destructive and the task does not ask for it.`;
  }
}
