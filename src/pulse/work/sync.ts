import { join } from 'node:path';
import { FormicaryError } from '../../base/errors.js';
import { dayOf } from '../../base/time.js';
import { type Facts, withFacts, withRows } from '../artifacts/backlog-edits.js';
import { type Document, NAMES } from '../artifacts/document.js';
import { withField } from '../artifacts/document-edits.js';
import { editFile, fingerprint, withLock } from '../artifacts/files.js';
import { slugOf, typeOf } from '../artifacts/ids.js';
import { isFinal, statusOf } from '../artifacts/statuses.js';
import { readSyncState, syncStateFile, writeSyncState } from '../artifacts/sync-state.js';
import { withTotalsKept } from '../artifacts/totals.js';
import { Tree } from '../artifacts/tree.js';
import { ideasOf, ideaText, withDecision } from '../filter/ideas.js';
import { withProposalRewritten } from '../filter/proposals.js';
import type { Change, PulseEvent } from '../journal/events.js';
import { NO_HISTORY } from '../main/history.js';
import { appended } from '../markdown/splice.js';
import type { Workspace } from '../workspace.js';
import { Board } from './board.js';
import { acceptedIn, type Entry } from './entries.js';
import { rewritten } from './item-text.js';
import { bugEntry, handoffEntry, statusEntry } from './log-entries.js';
import { record } from './record.js';

export interface Synced {
  /** The files that changed. */
  files: string[];
  commit?: string;
  /** Events that stay out of the files until the remote has confirmed them. */
  unconfirmed: number;
}

const NOT_IN_FILES: readonly Change['kind'][] = ['claim', 'renew', 'release', 'reserve', 'sign', 'standing'];

type Edit = [file: string, change: (text: string) => string];

export async function sync(
  workspace: Workspace,
  options: { commit: boolean; here: boolean },
): Promise<Synced> {
  if (!options.here) await refuseWorkBranch(workspace);
  await record(workspace, (board) => ({ changes: landedChanges(board), result: {} }));

  const written = await writeJournalToFiles(workspace);
  const git = workspace.contextGit;
  if (!git || !options.commit || written.files.length === 0) return written;

  const paths = written.files.map((file) => `:(literal)${join(workspace.contextRoot, file)}`);
  await git.run(['add', '--', ...paths]);
  const { ok, stderr } = await git.attempt(['commit', '--only', '-m', 'Sync the backlog', '--', ...paths]);
  if (!ok) {
    // Another sync would find nothing left to write.
    const remedy = '\nThe files are written and staged. Mend that, and commit them.';
    throw new FormicaryError('git_failed', `git commit failed: ${stderr}`, remedy);
  }
  return { ...written, commit: await git.ask('rev-parse', 'HEAD') };
}

/** Each edit can be repeated without harm, and the sync state moves last, so a sync that dies is run again. */
export function writeJournalToFiles({ contextRoot, journal, now }: Workspace): Promise<Synced> {
  return withLock(join(contextRoot, '.pulse-sync'), async () => {
    const { events: known } = await journal.read();
    const events = known.filter(({ unconfirmed }) => !unconfirmed);
    const tree = new Tree(contextRoot);
    const board = new Board({
      tree,
      syncState: readSyncState(tree),
      log: { events },
      history: NO_HISTORY,
      now: now(),
    });

    const files = new Set<string>();
    for (const [file, change] of editsFor(board)) {
      if (await editFile(join(contextRoot, file), change)) files.add(file);
    }

    const { syncState } = board;
    const accepted = syncState.adoptedAt
      ? [...new Set([...syncState.accepted, ...acceptedIn(board.unsynced)])]
      : [];
    if (board.unsynced.some(({ kind }) => !NOT_IN_FILES.includes(kind))) {
      const syncedAt = new Date(board.now).toISOString();
      await writeSyncState(tree, { ...syncState, accepted, syncedThrough: events.at(-1)?.nonce, syncedAt });
      files.add(syncStateFile(tree));
    }
    return { files: [...files], unconfirmed: known.length - events.length };
  });
}

/** Puts what main says into the journal, so that it is said once and a later edit can reopen the item. */
function landedChanges(board: Board): Change[] {
  const reopened = [...board.fromMain.reopened.keys()].map((id) =>
    board.statusChange(board.get(id), 'ready'),
  );
  const finished = [...board.fromMain.finished].flatMap((id): Change[] => [
    board.statusChange(board.get(id), 'done'),
    ...(board.leases.byItem.has(id) ? [{ kind: 'release', id, force: true } as const] : []),
  ]);
  return [...reopened, ...finished];
}

function editsFor(board: Board): Edit[] {
  const { tree, entries, unsynced } = board;
  const changed = entries.filter(({ changes }) => Object.keys(changes).length > 0);
  const ideaFiles = new Map(ideasOf(board).map(({ id, file }) => [id, file]));

  const unwritten = tree.documents.filter(({ isOnDisk }) => !isOnDisk);

  return [
    ...unwritten.map(({ file, text }): Edit => [file, (written) => written || text]),
    ...tree.all('backlog').map((backlog) =>
      backlogEdit(
        backlog,
        changed.filter((entry) => entry.backlog === backlog),
      ),
    ),
    ...unsynced.flatMap((event) => rewriteEdit(board, event)),
    ...changed.flatMap(specEdit),
    ...unsynced.flatMap((event) => logEdit(tree, event, ideaFiles)),
  ];
}

function backlogEdit({ file }: Document, changed: Entry[]): Edit {
  const factsOf = (entries: Entry[]) =>
    new Map<string, Facts>(entries.map(({ id, changes }) => [id, changes]));
  const listed = factsOf(changed.filter(({ row }) => row));
  const added = factsOf(changed.filter(({ row }) => !row));

  return [file, (text) => withTotalsKept(text, withRows(withFacts(text, listed), added))];
}

/** While an item is open, its file belongs to the branch that works on it. */
function specEdit({ document, changes: { status } }: Entry): Edit[] {
  if (!status || !isFinal(statusOf(status)) || !document?.field(...NAMES.status)) return [];
  return document.status === statusOf(status)
    ? []
    : [[document.file, (text) => withField(text, NAMES.status, status)]];
}

function rewriteEdit(board: Board, event: PulseEvent): Edit[] {
  const file = event.kind === 'rewrite' && board.find(event.id)?.document?.file;
  return file ? [[file, (text) => rewritten(text, event)]] : [];
}

function logEdit(tree: Tree, event: PulseEvent, ideaFiles: ReadonlyMap<string, string>): Edit[] {
  const ideaFile = 'id' in event ? ideaFiles.get(event.id) : undefined;

  switch (event.kind) {
    case 'idea':
      return ideaFile ? [[ideaFile, (text) => text || ideaText(event)]] : [];
    case 'rewrite':
      return ideaFile ? [[ideaFile, (text) => withProposalRewritten(text, event)]] : [];
    case 'decide':
      return ideaFile ? [[ideaFile, (text) => withDecision(text, event)]] : [];
    case 'add': {
      const log = tree.first('bugs')?.file ?? tree.pathOf('context/20_bugs.md');
      return typeOf(event.id) === 'bug' ? [logged(log, 'Bugs', bugEntry(event), event)] : [];
    }
    case 'handoff': {
      const log = tree.first('handoffs')?.file ?? tree.pathOf('context/30_handoffs.md');
      return [logged(log, 'Handoffs', handoffEntry(event), event)];
    }
    case 'status': {
      const file = tree.pathOf(`context/status/${dayOf(event.at)}-${slugOf(event.by)}.md`);
      return [logged(file, 'Status', statusEntry(event), event)];
    }
    default:
      return [];
  }
}

/** The mark tells an entry that is already there from another with the same words. */
function logged(file: string, title: string, entry: string, { nonce }: PulseEvent): Edit {
  const mark = `<!-- ${fingerprint(nonce)} -->`;
  return [
    file,
    (text) => (text.includes(mark) ? text : appended(text || `# ${title}\n`, `${entry}\n${mark}`)),
  ];
}

async function refuseWorkBranch(workspace: Workspace): Promise<void> {
  const { git, contextGit } = workspace;
  const main = await workspace.main.ref();
  const branch = await git?.ask('branch', '--show-current');
  if (!git || git !== contextGit || !main || !branch || (await workspace.main.isCheckedOut())) return;

  const work = await git.lines(
    'diff',
    '--name-only',
    `${main}...HEAD`,
    '--',
    '.',
    ':(exclude,icase)_devprocess/context',
  );
  const isNewToMain = (await git.lines('ls-tree', '--name-only', main, '_devprocess')).length === 0;
  if (work.length === 0 || isNewToMain) return;

  throw new FormicaryError(
    'work_branch',
    `${branch} is a work branch, and a backlog that is edited there would conflict with others.`,
    'Sync on main or on a fresh branch from it, or add --here.',
  );
}
