/** Which repository a branch is pushed to and which gets its pull request. They differ for a fork. */
import { z } from 'zod';
import { FormicaryError } from '../base/errors.js';
import type { Git } from '../system/git.js';
import { account, apiCall, fieldsOf, type Gh, refusal } from './github-cli.js';

const repository = z.object({
  owner: account,
  name: z.string(),
  url: z.string().optional(),
  isFork: z.boolean().optional(),
  defaultBranchRef: z.object({ name: z.string() }).nullish(),
});
type Repository = z.output<typeof repository>;

/** Branches are pushed to `head`, and pull requests opened in `base`. Where they are unknown, gh chooses. */
export interface Route {
  head?: Repository;
  base?: Repository;
}

/** A fork proposes to the repository that gh would choose: that of `gh repo set-default`, or the remote `upstream`. */
export async function findRoute(gh: Gh, git: Git, remote: string): Promise<Route> {
  const address = await git.ask('remote', 'get-url', '--push', '--', remote);
  if (!address) {
    throw new FormicaryError(
      'forge_failed',
      `There is no remote "${remote}".`,
      'Add it with git remote add.',
    );
  }

  const view = (...name: string[]) =>
    gh.json(['repo', 'view', ...name, ...fieldsOf(repository)], repository.optional());

  const chosen = await view();
  const [, owner, name] = address.match(/^[^/]+:(?:.*\/)?([^/]+)\/([^/]+?)(?:\.git)?\/?$/) ?? [];
  if (!chosen || !owner || !name) return { head: chosen, base: chosen };

  // The host is gh's, since the remote's may be an alias in the person's SSH settings.
  const pushed = nameOf({ url: chosen.url, owner: { login: owner }, name });
  const head = pushed.toLowerCase() === nameOf(chosen).toLowerCase() ? chosen : await view(pushed);
  return { head, base: head?.isFork ? chosen : head };
}

export function nameOf({ url, owner, name }: Repository): string {
  return [url && new URL(url).host, owner.login, name].filter(Boolean).join('/');
}

/** A branch that only the fork has cannot be a base, so the default branch stands in for it. */
export async function existingBranch(gh: Gh, base: Repository | undefined, branch: string): Promise<string> {
  const fallback = base?.defaultBranchRef?.name;
  if (!base?.url || !fallback || branch === fallback) return branch;

  const { ok, words } = await gh.attempt(apiCall(base.url, `branches/${encodeURIComponent(branch)}`));
  if (ok) return branch;
  if (words.includes('HTTP 404')) return fallback;
  throw refusal(words);
}

/**
 * Work starts from the fork's branch and is checked on it, so that must hold all that upstream's does.
 * It does what GitHub's "Sync fork" does, never by force. False if there was nothing to do.
 */
export async function syncFork(gh: Gh, { head, base }: Route, branch: string): Promise<boolean> {
  if (!head || !base?.url || nameOf(head) === nameOf(base)) return false;

  const name = encodeURIComponent(branch);
  const comparison = apiCall(base.url, `compare/${name}...${head.owner.login}:${name}?per_page=1`);
  const { behind_by } = await gh.json(comparison, z.object({ behind_by: z.number() }));
  if (behind_by === 0) return false;

  await gh.run(['repo', 'sync', nameOf(head), '--source', nameOf(base), '--branch', branch]);
  return true;
}
