import { renameSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { FormicaryError } from '../../base/errors.js';
import type { BacklogRow } from '../artifacts/backlog.js';
import type { Document } from '../artifacts/document.js';
import { editFile } from '../artifacts/files.js';
import { leadingId, looseForm, nextId, partsOf, spelled, typeOf, withIdsReplaced } from '../artifacts/ids.js';
import type { Change } from '../journal/events.js';
import { withLinesChanged } from '../markdown/splice.js';
import type { Workspace } from '../workspace.js';
import type { Board } from './board.js';
import { type Collision, collisionsOn } from './collisions.js';
import { readBoard, record } from './record.js';
import { type Place, rewriteReferences } from './references.js';

export interface Move {
  from: string;
  to: string;
  /** The new name of its file. */
  file?: string;
  /** The lines that now name `to`. */
  rewritten: Place[];
  /** The lines that may mean either item, which a person should read. */
  unclear: Place[];
}

/** Repairs every collision, or with `mention` moves one item. The changes are left uncommitted. */
export async function renumber(workspace: Workspace, mention?: string, wanted?: string): Promise<Move[]> {
  const collisions = async () => {
    const board = await readBoard(workspace);
    const all = await collisionsOn(workspace, board);
    return all.filter(({ id }) => !mention || looseForm(id) === looseForm(spelled(mention)));
  };

  const count = (await collisions()).length;
  if (mention && count === 0) return [await move(workspace, await wholeItem(workspace, mention), wanted)];

  // Each repair renames files and rewrites lines, so the next one reads them afresh.
  const moves: Move[] = [];
  for (let repaired = 0; repaired < count; repaired++) {
    const [next] = await collisions();
    if (next) moves.push(await move(workspace, next, repaired === 0 ? wanted : undefined));
  }
  return moves;
}

async function wholeItem(workspace: Workspace, mention: string): Promise<Collision> {
  const board = await readBoard(workspace);
  const entry = board.entryOrFile(mention);
  const { id, document, row, backlog, changes } = entry;

  if (Object.keys(changes).length > 0 || board.claimOf(entry)) {
    throw new FormicaryError(
      'item_in_use',
      `${id} is claimed, or has changes that are not synced.`,
      'Release it and sync first.',
    );
  }
  return { id, document, row, backlog, isOnlyHolder: true };
}

async function move(workspace: Workspace, collision: Collision, wanted: string | undefined): Promise<Move> {
  const { id: from, document, row, backlog } = collision;
  const to = collision.settledAs ?? (await reserve(workspace, collision, wanted));
  const renamed = document && renamedFile(document, from, to);

  const { tree } = await readBoard(workspace);
  const references = await rewriteReferences(workspace, tree, collision, { to, file: renamed });
  if (row && backlog) await editFile(backlog.path, (text) => withRowRenumbered(text, row, to));
  if (document && renamed) {
    const number = new RegExp(`^(\uFEFF?# +)0*${partsOf(from).number}(?=\\. )`, 'm');
    await editFile(document.path, (text) => text.replace(number, `$1${partsOf(to).number}`));
    renameSync(document.path, join(dirname(document.path), basename(renamed)));
  }
  return { from, to, file: renamed, ...references };
}

async function reserve(
  workspace: Workspace,
  { id, row, document }: Collision,
  wanted: string | undefined,
): Promise<string> {
  const decide = (board: Board) => {
    const to = wanted ? freeId(board, id, wanted) : nextId(id, board.knownIds());
    const changes: Change[] = [{ kind: 'reserve', id: to }];

    // A file that shared another's row needs one of its own.
    if (!row && document?.kind === 'spec' && board.find(id)) {
      changes[0] = { kind: 'add', id: to, facts: { title: document.title, status: 'planned' } };
    } else if (row && board.syncState.adoptedAt && board.isAccepted(id)) {
      changes.push({ kind: 'decide', id: to, verdict: 'accepted', reason: `It was ${id}.` });
    }
    return { changes, result: { to } };
  };
  return (await record(workspace, decide, { needsBacklog: false })).to;
}

function freeId(board: Board, from: string, wanted: string): string {
  const to = spelled(wanted);
  const isTaken = board.knownIds().some((id) => looseForm(id) === looseForm(to));
  if (leadingId(to) === to && typeOf(to) === typeOf(from) && !isTaken) return to;

  const remedy = `${nextId(from, board.knownIds())} is free.`;
  throw new FormicaryError(
    'invalid_input',
    `${wanted} is not a free id of the same type as ${from}.`,
    remedy,
  );
}

function renamedFile({ file }: Document, from: string, to: string): string {
  const name = posix.basename(file);
  const renamed = leadingId(name)
    ? to + name.slice(from.length)
    : name.replace(/\d+/, to.replace('ADR-', ''));
  return posix.join(posix.dirname(file), renamed);
}

function withRowRenumbered(text: string, { id, line }: BacklogRow, to: string): string {
  return withLinesChanged(text, new Set([line]), (row) => withIdsReplaced(row, new Map([[id, to]])));
}
