import type { Git } from '../../system/git.js';
import { readText } from '../artifacts/files.js';
import { commitsOf, pathsOfWork, TRAILER } from '../main/commits.js';
import type { Board } from '../work/board.js';
import { claimsOfCheckout, renew } from '../work/claims.js';
import { isSamePerson } from '../work/leases.js';
import { readBoard, SHORT } from '../work/record.js';
import { writtenStatus } from '../work/written-status.js';
import type { Workspace } from '../workspace.js';

const MENTION = 'Refs';

/** Git's own comments, and the diff that `commit --verbose` puts below the scissors. */
const NOT_MESSAGE = /^# -+ >8 -+$[\s\S]*|^#.*/gm;

/**
 * Names the item at work in a commit. The trailer finishes an item once it reaches main, so it is left out
 * wherever the commit may be about something else, and on main itself it is only a mention.
 */
export async function nameItemInCommit(workspace: Workspace, messageFile: string): Promise<void> {
  const { git } = workspace;
  const message = readText(messageFile).replace(NOT_MESSAGE, '');
  // An empty message is how a person calls a commit off.
  if (!git || message.trim() === '' || message.includes(`${TRAILER}:`)) return;

  const board = await readBoard(workspace, SHORT);
  const [item, ...others] = await itemsAtWork(workspace, board);
  if (!item || others.length > 0 || !(await commitsWork(git, board))) return;

  const named = board.namedIn(message);
  if (named.length > 0 && !named.includes(item)) return;

  const onMain = await workspace.main.isCheckedOut();
  if (onMain ? named.includes(item) : message.includes(`${MENTION}: ${item}`)) return;

  const trailer = `${onMain ? MENTION : TRAILER}: ${item}`;
  await git.run(['interpret-trailers', '--in-place', '--trailer', trailer, messageFile]);
}

/** Renews a claim only when half of it is used up, so that most commits stay off the network. */
export async function renewClaimsAtWork(workspace: Workspace): Promise<void> {
  const board = await readBoard(workspace, SHORT);

  for (const { id, by, expiresAt, leaseMs, place } of board.leases.byItem.values()) {
    const isOurs = place === workspace.place || isSamePerson(by, workspace.actor);
    const left = Date.parse(expiresAt) - board.now;
    if (isOurs && left > 0 && left < leaseMs / 2) await renew({ ...workspace, actor: by }, id);
  }
}

/** An item in review has no claim any more, so a commit that answers its review goes by the branch's earlier ones. */
async function itemsAtWork(workspace: Workspace, board: Board): Promise<string[]> {
  const claims = await claimsOfCheckout(workspace, board);
  if (claims.length > 0) return claims.map(({ id }) => id);

  const main = await workspace.main.ref();
  const unmerged = main ? await commitsOf(workspace.git, `${main}..HEAD`, '--') : [];
  const inReview = unmerged
    .flatMap(({ finishes }) => finishes.flatMap((id) => board.find(id) ?? []))
    .filter((entry) => writtenStatus(entry) === 'in review');
  return [...new Set(inReview.map(({ id }) => id))];
}

/** A merge is no work of its own, and neither is a sync or a specification. */
async function commitsWork(git: Git, { tree }: Board): Promise<boolean> {
  if (await git.ask('rev-parse', '--quiet', '--verify', 'MERGE_HEAD')) return false;

  // `commit --all` and `commit <path>` stage in an index of their own.
  const { GIT_INDEX_FILE } = process.env;
  const staged = ['diff', '--cached', '--name-only', '--', ...pathsOfWork(tree)];
  return (await git.run(staged, { env: GIT_INDEX_FILE ? { GIT_INDEX_FILE } : {} })) !== '';
}
