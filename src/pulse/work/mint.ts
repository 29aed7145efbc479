import { posix } from 'node:path';
import { looseForm, nextId, partsOf, slugOf, typeOf } from '../artifacts/ids.js';
import type { Board } from './board.js';

export type ItemType = 'epic' | 'feature' | 'bug' | 'task';

const FIRST = { epic: 'EPIC-001', adr: 'ADR-001', bug: 'BUG-001', task: 'TASK-001' };

/** The next free id, in the style of those that the tree already has. */
export function mintId(
  board: Board,
  type: ItemType | 'adr',
  epic?: string,
  taken = board.knownIds(),
): string {
  if (type !== 'feature') return nextId(FIRST[type], taken);

  const features = taken.filter((id) => typeOf(id) === 'feature');
  const model = features.findLast((id) => /\d-\d/.test(id)) ?? features.at(-1) ?? 'FEATURE-000-000';
  const [prefix, ofEpic = '', ofFeature] = model.replace(/[a-z]$/, '').split('-');
  if (!ofFeature) return nextId(model, taken);

  const epicNumber = String(epic ? partsOf(epic).number : 0).padStart(ofEpic.length, '0');
  return nextId(`${prefix}-${epicNumber}-${'1'.padStart(ofFeature.length, '0')}`, taken);
}

/** Gives out many ids of one board, without searching it for each. */
export function minterOf(board: Board) {
  const taken = board.knownIds();
  const forms = new Set(taken.map(looseForm));
  const newest = new Map<string, string>();

  const take = (id: string) => {
    taken.push(id);
    forms.add(looseForm(id));
    return id;
  };

  return {
    /** Ask for these before any `next`. */
    ifFree: (id: string) => (forms.has(looseForm(id)) ? undefined : take(id)),

    next(first: string): string {
      const last = newest.get(first);
      const id = nextId(first, last ? [last] : taken);
      newest.set(first, id);
      return take(id);
    },
  };
}

/** Beside the files of its type, and named as they are. The slug keeps two offline clones from one path. */
export function fileFor({ tree }: Board, id: string, title: string): string {
  const type = typeOf(id);
  const isBareNumber = /^\d/.test(posix.basename(tree.lastOf(type)?.file ?? ''));
  return `${tree.folderFor(type)}/${isBareNumber ? id.replace('ADR-', '') : id}-${slugOf(title)}.md`;
}
