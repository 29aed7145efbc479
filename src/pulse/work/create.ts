import { join } from 'node:path';
import { dayOf } from '../../base/time.js';
import { createFile } from '../artifacts/files.js';
import { type PostedIdea, postIdea } from '../filter/decide.js';
import { decisionText, specText } from '../setup/templates.js';
import type { Workspace } from '../workspace.js';
import { fileFor, type ItemType, mintId } from './mint.js';
import { checkedFacts, type Planning } from './planning.js';
import { type Recorded, readBoard, record } from './record.js';

export interface NewItem extends Planning {
  type: ItemType | 'adr';
  title: string;
  /** For a bug: what happens, and how to make it happen. It goes into the bug log. */
  note?: string;
}

/** A bug has an entry in the bug log instead of a file. */
export type Created = { kind: 'created'; id: string; file?: string } | ({ kind: 'proposed' } & PostedIdea);

/** A person who adds an item accepts it. What an agent adds, other than a decision record, becomes an idea. */
export async function create(
  workspace: Workspace,
  { type, title, note, ...planning }: NewItem,
): Promise<Recorded<Created>> {
  if (workspace.isAgent && type !== 'adr') {
    return { kind: 'proposed', ...(await postIdea(workspace, note ? `${title}: ${note}` : title)) };
  }

  const { epic, ...created } = await record(
    workspace,
    (board) => {
      const facts = {
        title,
        status: type === 'epic' ? 'planned' : 'ready',
        ...checkedFacts(board, planning),
      };
      const id = mintId(board, type, facts.epic);
      const file = type === 'bug' ? undefined : fileFor(board, id, title);

      return {
        changes: [type === 'adr' ? { kind: 'reserve', id, file } : { kind: 'add', id, file, facts, note }],
        result: { kind: 'created' as const, id, file, epic: facts.epic },
      };
    },
    { needsBacklog: type !== 'adr' },
  );

  const { id, file } = created;
  const text = type === 'adr' ? decisionText(id, title, dayOf(workspace.now())) : specText(id, title, epic);
  if (file) createFile(join(workspace.contextRoot, file), text);
  return created;
}

/** Starts an item's own file from the template, unless it has one. */
export async function startSpec(
  workspace: Workspace,
  mention: string,
): Promise<{ id: string; file: string; created: boolean }> {
  const board = await readBoard(workspace);
  const { id, title, epic, spec } = board.item(board.get(mention));
  const file = spec ?? fileFor(board, id, title);

  return { id, file, created: createFile(join(workspace.contextRoot, file), specText(id, title, epic)) };
}
