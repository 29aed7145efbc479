import { readText } from '../artifacts/files.js';
import { idsIn } from '../artifacts/ids.js';
import { claimsAtWork, renew } from '../work/claims.js';
import { mainRef, TRAILER } from '../work/history.js';
import { isSamePerson } from '../work/leases.js';
import { readBoard } from '../work/record.js';
import type { Workspace } from '../workspace.js';

/** Names the claimed item in a commit. On main itself the trailer would finish it, so there it is a mention. */
export async function nameItemInCommit(workspace: Workspace, messageFile: string): Promise<void> {
  const { git } = workspace;
  const [claim, ...others] = await claimsAtWork(workspace, await readBoard(workspace));
  if (!git || !claim || others.length > 0) return;

  const message = readText(messageFile).replace(/^#.*/gm, '');
  const isMerge = await git.ask('rev-parse', '--quiet', '--verify', 'MERGE_HEAD');
  // An empty message is how a person calls a commit off.
  if (isMerge || message.trim() === '' || message.includes(`${TRAILER}:`)) return;

  const isOnMain = (await mainRef(workspace))?.endsWith(`/${await git.ask('branch', '--show-current')}`);
  if (isOnMain && idsIn(message).includes(claim.id)) return;
  await git.run([
    'interpret-trailers',
    '--in-place',
    '--trailer',
    `${isOnMain ? 'Refs' : TRAILER}: ${claim.id}`,
    messageFile,
  ]);
}

/** Renews a claim only when half of it is used up, so that most commits stay off the network. */
export async function renewClaimsAtWork(workspace: Workspace): Promise<void> {
  const board = await readBoard(workspace);

  for (const { id, by, expiresAt, leaseMs, place } of board.leases.byItem.values()) {
    const isOurs = place === workspace.place || isSamePerson(by, workspace.actor);
    const left = Date.parse(expiresAt) - board.now;
    if (isOurs && left > 0 && left < leaseMs / 2) await renew({ ...workspace, actor: by }, id);
  }
}
