import { join } from 'node:path';
import { FormicaryError } from '../../base/errors.js';
import { because, shortened } from '../../base/phrases.js';
import { dayOf } from '../../base/time.js';
import { createFile } from '../artifacts/files.js';
import { type PostedIdea, postIdea } from '../filter/decide.js';
import { singleLine } from '../markdown/inline.js';
import { decisionText, specText } from '../setup/templates.js';
import type { Workspace } from '../workspace.js';
import { bodyText, type ItemText } from './item-text.js';
import { fileFor, type ItemType, mintId } from './mint.js';
import { checkedFacts, type Planning } from './planning.js';
import { type Recorded, readBoard, record } from './record.js';

const TITLE_LENGTH = 100;

export interface NewItem extends Planning, ItemText {
  type: ItemType | 'adr';
  title: string;
  /** For a bug: what happens, and how to make it happen. It goes into the bug log. */
  note?: string;
}

/** `file` is a template to fill in. There is none for a bug, a task, or an item that came with its text. */
export type Created = { kind: 'created'; id: string; file?: string } | ({ kind: 'proposed' } & PostedIdea);

/** A person who adds an item accepts it. What an agent adds, other than a decision record, becomes an idea. */
export async function create(
  workspace: Workspace,
  { type, title, note, description, criteria = [], source, ...planning }: NewItem,
): Promise<Recorded<Created>> {
  const given = bodyText({ description, criteria, source });

  if (workspace.isAgent && type !== 'adr') {
    // The idea keeps the text and the criteria for its item. The priority is a person's to give.
    const proposal = given
      ? { body: given, dependsOn: planning.dependsOn, files: planning.files }
      : undefined;
    return { kind: 'proposed', ...(await postIdea(workspace, because(title, note), proposal)) };
  }

  if (given && type === 'adr')
    throw new FormicaryError(
      'invalid_input',
      'A decision record takes no description or criteria.',
      'Write them into its file.',
    );
  // Text that is given travels in the journal, so that the whole team has it at once.
  const body = given || (type === 'task' ? '' : undefined);

  const { epic, ...created } = await record(
    workspace,
    (board) => {
      const facts = {
        title,
        status: type === 'epic' ? 'planned' : 'ready',
        ...checkedFacts(board, planning),
      };
      const id = mintId(board, type, facts.epic);
      const file = type === 'bug' || body !== undefined ? undefined : fileFor(board, id, title);

      return {
        changes: [
          type === 'adr' ? { kind: 'reserve', id, file } : { kind: 'add', id, file, facts, note, body },
        ],
        result: { kind: 'created' as const, id, file, epic: facts.epic },
      };
    },
    { needsBacklog: type !== 'adr' && type !== 'task' },
  );

  const { id, file } = created;
  const text = type === 'adr' ? decisionText(id, title, dayOf(workspace.now())) : specText(id, title, epic);
  if (file) createFile(join(workspace.contextRoot, file), text);
  return created;
}

/** A person's words as a task. Their first line is its title. */
export function taskOf(text: string): NewItem {
  const description = text.replace(/^\uFEFF/, '').trim();
  const title = shortened(singleLine(/.*/.exec(description)?.[0].replace(/^#+\s+/, '') ?? ''), TITLE_LENGTH);
  if (!title) throw new FormicaryError('invalid_input', 'The task is empty.', 'Say what is to be done.');

  return { type: 'task', title, description: description === title ? undefined : description };
}

/** Starts an item's own file from the template, unless it has one. */
export async function startSpec(
  workspace: Workspace,
  mention: string,
): Promise<{ id: string; file: string; created: boolean }> {
  const board = await readBoard(workspace);
  const entry = board.get(mention);
  const { id, title, epic, spec } = board.item(entry);
  const text = entry.document?.text ?? specText(id, title, epic);
  const file = spec ?? fileFor(board, id, title);

  return { id, file, created: createFile(join(workspace.contextRoot, file), text) };
}
