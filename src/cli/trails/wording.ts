import type { Pin } from '../../trails/inputs.js';
import { oneLine } from '../output.js';

export const NOTHING_YET = 'No task has ended yet.';

export const arrows = (route: readonly string[]) => route.join(' → ') || '(no calls)';

export function describePin({ name, mode, capabilities, whenToUse }: Pin): string {
  const ids = mode === 'sequence' ? arrows(capabilities) : capabilities.join(', ');
  return oneLine(`${name} (${mode}): ${ids}, for "${whenToUse}"`, 300);
}
