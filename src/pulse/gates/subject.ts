import { mkdtempSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { FormicaryError } from '../../base/errors.js';
import { Git } from '../../system/git.js';
import { pathsOfWork } from '../main/commits.js';
import type { Board } from '../work/board.js';
import type { Entry } from '../work/entries.js';
import { writtenStatus } from '../work/written-status.js';
import type { Workspace } from '../workspace.js';

/** The code that a gate judges. */
export interface Subject {
  /** Missing where the checkout has changes that no commit holds. */
  commit?: string;
  /** The branch of an item in review, where that is not the checkout's own. */
  branch?: string;
}

export async function subjectOf(
  workspace: Workspace,
  board: Board,
  entry: Entry | undefined,
): Promise<Subject> {
  const { git, main } = workspace;
  if (!git) return {};

  const isInReview = entry && writtenStatus(entry) === 'in review';
  const review = isInReview ? board.reports.get(entry.id)?.review : undefined;
  const commitAt = (name: string) => git.ask('rev-parse', '--verify', '--quiet', `${name}^{commit}`);

  if (review && review.branch !== (await main.tips()).head?.branch) {
    const { branch } = review;
    for (const name of [`refs/heads/${branch}`, `refs/remotes/${main.remote}/${branch}`, review.commit]) {
      const commit = await commitAt(name);
      if (commit) return { commit, branch };
    }
    const cause = `${entry?.id} is in review on the branch ${branch}, which this clone does not have.`;
    throw new FormicaryError('branch_missing', cause, 'Fetch it, or ask for it to be pushed.');
  }

  const changes = await git.ask(
    'status',
    '--porcelain',
    '--untracked-files=normal',
    '--',
    ...pathsOfWork(board.tree),
  );
  return { commit: changes === '' ? await commitAt('HEAD') : undefined };
}

/** Lends a repository of its own that holds `commit`. `root` is the tree's folder in it. */
export async function withCopyOf<Result>(
  git: Git,
  commit: string,
  use: (copy: { top: string; root: string }) => Promise<Result>,
): Promise<Result> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'formicary-gate-')));
  const top = join(folder, 'tree');

  try {
    const original = await git.run(['rev-parse', '--show-toplevel']);
    await git.run(['clone', '--quiet', '--shared', '--no-checkout', original, top]);
    await new Git(top).run(['-c', 'core.hooksPath=/dev/null', 'checkout', '--quiet', '--detach', commit]);
    return await use({ top, root: join(top, relative(original, realpathSync(git.folder))) });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
