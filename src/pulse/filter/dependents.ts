import type { Change } from '../journal/events.js';
import { listIn } from '../markdown/inline.js';
import type { Board } from '../work/board.js';
import { ideasOf } from './ideas.js';

/** What depends on an idea waits for its item once it is accepted, whichever of the two came in first. */
export function withItemsForIdeas(board: Board, changes: readonly Change[]): Change[] {
  const items = new Map(ideasOf(board).map(({ id, decision }) => [id, decision?.item]));
  const justAccepted = new Set<string>();
  for (const change of changes) {
    if (change.kind !== 'add' || !change.idea) continue;
    items.set(change.idea, change.id);
    justAccepted.add(change.idea);
  }
  if (justAccepted.size === 0) return [...changes];

  const current = (ids: string[]) => ids.map((id) => items.get(id) ?? id).join(', ');
  const earlier = board.entries.flatMap((entry): Change[] => {
    const ids = board.dependenciesOf(entry);
    if (!ids.some((id) => justAccepted.has(id))) return [];
    return [{ kind: 'set', id: entry.id, facts: { dependsOn: current(ids) }, wasOpen: true }];
  });

  return [
    ...earlier,
    ...changes.map((change) => {
      if (change.kind !== 'add' || !change.facts.dependsOn) return change;
      return { ...change, facts: { ...change.facts, dependsOn: current(listIn(change.facts.dependsOn)) } };
    }),
  ];
}
