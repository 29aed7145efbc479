import { FormicaryError, suggest } from '../../base/errors.js';
import type { Facts } from '../artifacts/backlog-edits.js';
import { type Document, type Fact, NAMES } from '../artifacts/document.js';
import { withField } from '../artifacts/document-edits.js';
import { editFile } from '../artifacts/files.js';
import { isFinal, requireStatus, statusOf } from '../artifacts/statuses.js';
import type { Change } from '../journal/events.js';
import { keyOf, listIn } from '../markdown/inline.js';
import { requirePerson, type Workspace } from '../workspace.js';
import type { Board } from './board.js';
import { heldByAnother } from './claims.js';
import { checkedFacts } from './planning.js';
import { type Recorded, readBoard, record } from './record.js';
import { writtenStatus } from './written-status.js';

export interface Changed {
  id: string;
  field: string;
  value: string;
  /** The item's own file, if the change was written there. */
  file?: string;
  /** Whether the change is also for the item's row, which `sync` writes. */
  inBacklog: boolean;
}

const SETTABLE: readonly Fact[] = ['status', 'title', 'priority', 'outcome', 'epic', 'dependsOn', 'files'];

/** A change to a row travels in the journal. A change to the item's own file is written at once. */
export async function setField(
  workspace: Workspace,
  mention: string,
  field: string,
  wanted: string,
): Promise<Recorded<Changed>> {
  const board = await readBoard(workspace);
  const entry = board.entryOrFile(mention);
  const { id, row, document, backlog } = entry;

  const fact = SETTABLE.find(
    (each) => keyOf(each) === keyOf(field) || (each !== 'title' && isNamed(each, field)),
  );
  const keys = fact === 'title' ? ['title'] : fact ? NAMES[fact] : [keyOf(field)];
  const inFile = Boolean(document?.field(...keys));
  if (!fact && !inFile) throw noSuchField(id, field, document);

  const value = fact ? checkedValue(board, fact, wanted) : wanted;
  const reopens = fact === 'status' && isFinal(writtenStatus(entry)) && !isFinal(statusOf(value));
  if (reopens || fact === 'priority')
    requirePerson(workspace, reopens ? 'reopen an item' : 'change a priority');

  const rowHasIt = fact && (!row || row.columns[fact] >= 0 || (fact === 'status' && row.status));
  const inBacklog = Boolean(backlog && fact && (rowHasIt || !inFile));
  const { confirmed } =
    fact && inBacklog ? await recordFacts(workspace, id, { [fact]: value }) : { confirmed: true };

  const file = document && (inFile || !inBacklog) ? document : undefined;
  if (file) await editFile(file.path, (text) => withField(text || file.text, keys, value));
  return { id, field: fact ?? field, value, file: file?.file, inBacklog, confirmed };
}

function recordFacts(workspace: Workspace, id: string, facts: Facts): Promise<{ confirmed: boolean }> {
  return record(workspace, (board) => {
    const entry = board.get(id);
    const closes = facts.status !== undefined && isFinal(statusOf(facts.status));
    if (closes && heldByAnother(workspace, board, entry))
      requirePerson(workspace, 'close an item that someone else holds');

    const changes: Change[] = [
      facts.status === undefined
        ? { kind: 'set', id, facts, wasOpen: !isFinal(writtenStatus(entry)) }
        : board.statusChange(entry, facts.status),
    ];

    const ends = closes && board.leases.byItem.has(id);
    return { changes: ends ? [...changes, { kind: 'release', id, force: true }] : changes, result: {} };
  });
}

function isNamed(fact: Fact, field: string): boolean {
  return NAMES[fact].some((name) => name === keyOf(field));
}

function checkedValue(board: Board, fact: Fact, value: string): string {
  if (fact === 'status') requireStatus(value);
  if (fact === 'title' && !value)
    throw new FormicaryError('invalid_input', 'The title is empty.', 'Give one.');
  if (fact === 'status' || fact === 'title') return value;

  const isList = fact === 'dependsOn' || fact === 'files';
  return checkedFacts(board, { [fact]: isList ? listIn(value) : value })[fact] ?? '';
}

function noSuchField(id: string, field: string, document: Document | undefined): FormicaryError {
  const own = document?.metadata.fields.map(({ key }) => key) ?? [];
  const known = new Set([...SETTABLE.map(keyOf), ...own]);
  return new FormicaryError('no_such_field', `${id} has no field "${field}".`, suggest(field, [...known]));
}
