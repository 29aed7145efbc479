import { posix } from 'node:path';
import { looseForm, nextId, partsOf, slugOf, typeOf } from '../artifacts/ids.js';
import type { Board } from './board.js';

export type ItemType = 'epic' | 'feature' | 'bug';

const FIRST = { epic: 'EPIC-001', adr: 'ADR-001', bug: 'BUG-001' };

const FOLDERS: Record<string, string> = {
  epic: 'requirements/epics',
  feature: 'requirements/features',
  adr: 'architecture',
};

/** The next free id, in the style of those that the tree already has. */
export function mintId(board: Board, type: ItemType | 'adr', epic?: string): string {
  const taken = board.knownIds();
  if (type !== 'feature') return nextId(FIRST[type], taken);

  const features = taken.filter((id) => typeOf(id) === 'feature');
  const model = features.findLast((id) => /\d-\d/.test(id)) ?? features.at(-1) ?? 'FEATURE-000-000';
  const [prefix, ofEpic = '', ofFeature] = model.replace(/[a-z]$/, '').split('-');
  if (!ofFeature) return nextId(model, taken);

  const epicNumber = String(epic ? partsOf(epic).number : 0).padStart(ofEpic.length, '0');
  return nextId(`${prefix}-${epicNumber}-${'1'.padStart(ofFeature.length, '0')}`, taken);
}

/** Beside the files of its type, and named as they are. The slug keeps two offline clones from one path. */
export function fileFor({ tree }: Board, id: string, title: string): string {
  const type = typeOf(id);
  const sibling = tree
    .all('spec', 'adr')
    .filter((document) => typeOf(document.id ?? '') === type)
    .sort((a, b) => looseForm(a.id ?? '').localeCompare(looseForm(b.id ?? ''), 'en', { numeric: true }))
    .at(-1)?.file;

  const folder = sibling ? posix.dirname(sibling) : tree.pathOf(FOLDERS[type] ?? 'requirements/fixes');
  const isBareNumber = /^\d/.test(posix.basename(sibling ?? ''));
  return `${folder}/${isBareNumber ? id.replace('ADR-', '') : id}-${slugOf(title)}.md`;
}
