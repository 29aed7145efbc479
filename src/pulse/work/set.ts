import { FormicaryError, suggest } from '../../base/errors.js';
import type { Facts } from '../artifacts/backlog-edits.js';
import { type Document, type Fact, NAMES } from '../artifacts/document.js';
import { editFile } from '../artifacts/files.js';
import { resolverOf, spelled } from '../artifacts/ids.js';
import { inCaseOf, isFinal, STATUSES, statusOf } from '../artifacts/statuses.js';
import type { Change } from '../journal/events.js';
import { metadataOf, writeField } from '../markdown/fields.js';
import { yamlText } from '../markdown/front-matter.js';
import { keyOf, listIn, literal } from '../markdown/inline.js';
import { outlineOf } from '../markdown/outline.js';
import { spliced } from '../markdown/splice.js';
import { requirePerson, type Workspace } from '../workspace.js';
import type { Board } from './board.js';
import { heldByAnother } from './claims.js';
import type { Entry } from './entries.js';
import { checkedFacts } from './planning.js';
import { type Recorded, readBoard, record } from './record.js';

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
  const entry = entryOrFile(board, mention);
  const { id, row, document, backlog } = entry;

  const fact = SETTABLE.find(
    (each) => keyOf(each) === keyOf(field) || (each !== 'title' && isNamed(each, field)),
  );
  const keys = fact === 'title' ? ['title'] : fact ? NAMES[fact] : [keyOf(field)];
  const inFile = Boolean(document?.field(...keys));
  if (!fact && !inFile) throw noSuchField(id, field, document);

  const value = fact ? checkedValue(board, fact, wanted) : wanted;
  const reopens = fact === 'status' && isFinal(board.writtenStatus(entry)) && !isFinal(statusOf(value));
  if (reopens || fact === 'priority')
    requirePerson(workspace, reopens ? 'reopen an item' : 'change a priority');

  const rowHasIt = fact && (!row || row.columns[fact] >= 0 || (fact === 'status' && row.status));
  const inBacklog = Boolean(backlog && fact && (rowHasIt || !inFile));
  const { confirmed } =
    fact && inBacklog ? await recordFacts(workspace, id, { [fact]: value }) : { confirmed: true };

  const file = document && (inFile || !inBacklog) ? document : undefined;
  if (file) await editFile(file.path, (text) => withField(text, keys, value));
  return { id, field: fact ?? field, value, file: file?.file, inBacklog, confirmed };
}

/** Changes the first of `keys` that a file's metadata has, or else adds the first. */
export function withField(text: string, keys: readonly string[], value: string): string {
  const outline = outlineOf(text);
  const { fields } = metadataOf(text, outline);
  const [key = ''] = keys;

  const field = keys.map((wanted) => fields.find((each) => each.key === wanted)).find(Boolean);
  if (field)
    return spliced(text, [writeField(text, field, key === 'status' ? inCaseOf(field.value, value) : value)]);

  const title = outline.prose.find(({ number }) => number === outline.headings[0]?.line);
  if (key === 'title' && title) {
    const label = /^(#+\s+)?(\S+[.:]\s+)?/.exec(title.text)?.[0] ?? '';
    return spliced(text, [
      { start: title.start + label.length, end: title.start + title.text.length, text: literal(value) },
    ]);
  }

  const lastKey = outline.frontMatter.at(-1);
  const after =
    lastKey ??
    outline.prose.find(({ number, text }) => number >= (title?.number ?? 0) && /^(#|=)/.test(text));
  const at = after ? after.start + after.text.length : text.length;
  const added = lastKey ? `\n${key}: ${yamlText(value)}` : `\n\n**${inCaseOf('', key)}:** ${literal(value)}`;
  return spliced(text, [{ start: at, end: at, text: added }]);
}

function recordFacts(workspace: Workspace, id: string, facts: Facts): Promise<{ confirmed: boolean }> {
  return record(workspace, (board) => {
    const entry = board.get(id);
    const closes = facts.status !== undefined && isFinal(statusOf(facts.status));
    if (closes && heldByAnother(workspace, board, entry))
      requirePerson(workspace, 'close an item that someone else holds');

    const wasOpen = !isFinal(board.writtenStatus(entry));
    const landed = facts.status && board.landings.get(id)?.sha;
    const changes: Change[] = [{ kind: 'set', id, facts, wasOpen, landed }];

    const ends = closes && board.leases.byItem.has(id);
    return { changes: ends ? [...changes, { kind: 'release', id, force: true }] : changes, result: {} };
  });
}

/** An epic often has a file and no row. */
export function entryOrFile(board: Board, mention: string): Entry {
  const specs = board.tree.all('spec');
  const id = resolverOf(specs.flatMap((spec) => spec.id ?? []))(spelled(mention));
  const document = specs.find((spec) => spec.id === id);

  return board.find(mention) ?? (id && document ? { id, document, changes: {} } : board.get(mention));
}

function isNamed(fact: Fact, field: string): boolean {
  return NAMES[fact].some((name) => name === keyOf(field));
}

function checkedValue(board: Board, fact: Fact, value: string): string {
  if (fact === 'status' && statusOf(value) === 'unknown') {
    throw new FormicaryError('invalid_input', `"${value}" is not a status.`, suggest(value, STATUSES));
  }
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
