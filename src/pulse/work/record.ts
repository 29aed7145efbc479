import { randomUUID } from 'node:crypto';
import { FormicaryError } from '../../base/errors.js';
import { readText } from '../artifacts/files.js';
import { readSyncState } from '../artifacts/sync-state.js';
import { Tree } from '../artifacts/tree.js';
import type { Log } from '../journal/checkpoint.js';
import type { Change } from '../journal/events.js';
import type { AppendOptions, ReadOptions } from '../journal/journal.js';
import { readHistory } from '../main/history.js';
import type { Tips } from '../main/main-branch.js';
import { newerFiles } from '../main/newer-files.js';
import type { Workspace } from '../workspace.js';
import { Board } from './board.js';
import type { Leases } from './leases.js';
import { safeExpiries } from './sightings.js';

/** False where the remote was not reached, so that only this clone knows. */
export type Recorded<Result> = Result & { confirmed: boolean };

/** For those who ask only for the items' facts, statuses and holders. */
export const SHORT = { short: true };

/** The board as this clone knows it. It asks no remote. */
export async function readBoard(workspace: Workspace, options?: ReadOptions): Promise<Board> {
  const [log, tips] = await Promise.all([workspace.journal.read(options), workspace.main.tips()]);
  return boardOf(workspace, tips, log);
}

async function boardOf(workspace: Workspace, tips: Tips, log: Log): Promise<Board> {
  const { main, contextRoot, followsMain, git, contextGit, parsed, sightingsFile, place } = workspace;
  const [history, overlay] = await Promise.all([
    readHistory(main, tips, log.events),
    followsMain && git === contextGit ? newerFiles(main, tips, contextRoot) : undefined,
  ]);
  const tree = new Tree(contextRoot, overlay, parsed);
  const now = workspace.now();
  const expiriesOf = sightingsFile
    ? (leases: Leases) => safeExpiries(sightingsFile, leases, { place, now })
    : undefined;

  return new Board({ tree, syncState: readSyncState(tree), log, history, now, expiriesOf });
}

/**
 * Decides on the newest board and records the decision, as one step among all clones.
 * `decide` runs again if someone else recorded something first, so it must not write anything.
 */
export async function record<Result extends object>(
  workspace: Workspace,
  decide: (board: Board) => { changes: Change[]; result: Result },
  { needsBacklog = true, ...options }: AppendOptions & { needsBacklog?: boolean } = {},
): Promise<Recorded<Result>> {
  const tips = workspace.main.tips();
  let decided: Result | undefined;

  const { confirmed } = await workspace.journal.append(async (log) => {
    const board = await boardOf(workspace, await tips, log);
    if (needsBacklog || board.tree.first('backlog')) requireBacklog(board.tree);
    const { changes, result } = decide(board);

    decided = result;
    return changes.map((change) => ({
      ...change,
      nonce: randomUUID(),
      at: new Date(board.now).toISOString(),
      by: workspace.actor,
    }));
  }, options);
  return { ...(decided as Result), confirmed };
}

export function requireBacklog(tree: Tree): void {
  const backlog = tree.first('backlog');
  if (!backlog)
    throw new FormicaryError(
      'no_backlog',
      `${tree.root} has no backlog.`,
      'Start one with formicary pulse init.',
    );

  // This throws for a backlog that is not text, which would look empty and have its ids given out again.
  if (backlog.isOnDisk && backlog.text === '') readText(backlog.path);
}
