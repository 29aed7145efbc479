import { FormicaryError } from '../../base/errors.js';
import { mainRef } from '../../pulse/main/commits.js';
import { readBoard, requireBacklog } from '../../pulse/work/record.js';
import { commitAt } from './commits.js';
import { branchOf } from './jobs.js';
import type { Backlog } from './plan.js';
import type { Site } from './site.js';

/** Where work starts from: the main branch that pulse watches for merges, as it was last fetched. */
export interface Main {
  name: string;
  commit: string;
}

export async function readBacklog({
  workspace,
  git,
}: Site): Promise<Backlog & { resolve(mention: string): string }> {
  const board = await readBoard(workspace);
  requireBacklog(board.tree);

  const folder = `refs/heads/${branchOf('')}`;
  const refs = await git.lines('for-each-ref', '--format=%(refname)', folder);

  return {
    // Of two rows with one id, pulse goes by the first.
    items: board.entries.filter((entry) => board.find(entry.id) === entry).map((entry) => board.item(entry)),
    branches: new Set(refs.map((ref) => ref.slice(folder.length))),
    isAccepted: (id) => board.isAccepted(id),
    resolve: (mention) => board.get(mention).id,
  };
}

export async function mainOf({ workspace, git }: Site): Promise<Main> {
  const ref = await mainRef(workspace);
  const commit = ref && (await commitAt(git, ref));
  if (ref && commit) return { name: await git.run(['rev-parse', '--abbrev-ref', ref]), commit };

  const remedy = 'Commit to main, or name the branch in pulse.main.';
  throw new FormicaryError('no_main_branch', 'There is no main branch for work to start from.', remedy);
}

/** Main with the branches of `onto`, joined in a commit of their own where none holds the rest. Nothing on a conflict. */
export async function baseFor(site: Site, onto: readonly string[]): Promise<string | undefined> {
  const { commit: main } = await mainOf(site);
  const branches = onto.map((id) => `refs/heads/${branchOf(id)}`);

  const [first = main, ...others] = await site.git.lines('merge-base', '--independent', main, ...branches);
  if (others.length === 0) return first;

  return site.worktrees.lend('stack', first, async ({ git }) => {
    for (const other of others) {
      const message = `Join the branches of ${onto.join(', ')}`;
      if (!(await git.attempt(['merge', '--no-ff', '--no-verify', '-m', message, other])).ok)
        return undefined;
    }
    return commitAt(git, 'HEAD');
  });
}
