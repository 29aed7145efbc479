import { randomUUID } from 'node:crypto';
import { FormicaryError } from '../../base/errors.js';
import { readText } from '../artifacts/files.js';
import { readSyncState } from '../artifacts/sync-state.js';
import { Tree } from '../artifacts/tree.js';
import type { Change } from '../journal/events.js';
import type { Workspace } from '../workspace.js';
import { Board } from './board.js';
import { landingsOf } from './history.js';

/** False where the remote was not reached, so that only this clone knows. */
export type Recorded<Result> = Result & { confirmed: boolean };

/** The board as this clone knows it. It asks no remote. */
export async function readBoard(workspace: Workspace): Promise<Board> {
  const [events, landings] = await Promise.all([workspace.journal.read(), landingsOf(workspace)]);
  const tree = new Tree(workspace.contextRoot);

  return new Board({ tree, syncState: readSyncState(tree), events, landings, now: workspace.now() });
}

/**
 * Decides on the newest board and records the decision, as one step among all clones.
 * `decide` runs again if someone else recorded something first, so it must not write anything.
 */
export async function record<Result extends object>(
  workspace: Workspace,
  decide: (board: Board) => { changes: Change[]; result: Result },
  { needsBacklog = true } = {},
): Promise<Recorded<Result>> {
  if (needsBacklog) requireBacklog(new Tree(workspace.contextRoot));
  const landings = await landingsOf(workspace);
  let decided: Result | undefined;

  const { confirmed } = await workspace.journal.append((events) => {
    const tree = new Tree(workspace.contextRoot);
    const now = workspace.now();
    const { changes, result } = decide(
      new Board({ tree, syncState: readSyncState(tree), events, landings, now }),
    );

    decided = result;
    return changes.map((change) => ({
      ...change,
      nonce: randomUUID(),
      at: new Date(now).toISOString(),
      by: workspace.actor,
    }));
  });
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
  readText(backlog.path);
}
