/** Pull requests on GitHub, through `gh`. Text reaches it as an argument or on its input, never through a shell. */
import { z } from 'zod';
import { FormicaryError } from '../base/errors.js';
import { shortened } from '../base/phrases.js';
import { Git } from '../system/git.js';
import type { Forge, Proposal, PullRequest } from '../work/ports/forge.js';
import { apiCall, Gh, refusal } from './github-cli.js';
import { conversation, remarkReader } from './github-remarks.js';

const MAX_TITLE = 256;
const MAX_BODY = 65_536;

const account = z.object({ login: z.string() });

const repository = z.object({
  owner: account,
  name: z.string(),
  url: z.string().optional(),
  isFork: z.boolean().optional(),
  defaultBranchRef: z.object({ name: z.string() }).nullish(),
});
type Repository = z.output<typeof repository>;

const listed = z.object({
  url: z.string(),
  title: z.string().optional(),
  body: z.string().optional(),
  baseRefName: z.string().optional(),
  headRepositoryOwner: account.nullish(),
});

const progress = z.object({
  state: z.enum(['OPEN', 'MERGED', 'CLOSED']),
  mergeCommit: z.object({ oid: z.string() }).nullish(),
  mergedBy: account.nullish(),
});
const everything = progress.extend(conversation.shape);

const mergeSettings = z.object({
  mergeCommitAllowed: z.boolean().optional(),
  squashMergeAllowed: z.boolean().optional(),
  rebaseMergeAllowed: z.boolean().optional(),
  viewerDefaultMergeMethod: z.string().optional(),
});

const fieldsOf = (schema: z.ZodObject) => ['--json', Object.keys(schema.shape).join(',')];

export function githubForge(options: { root: string; remote: string; signal?: AbortSignal }): Forge {
  const gh = new Gh(options.root, options.signal);
  const remarksOn = remarkReader(gh);

  let known: Route | undefined;
  const route = async () => {
    known ??= await findRoute(gh, new Git(options.root), options.remote);
    return known;
  };
  const progressOf = (url: string) => gh.json(['pr', 'view', url, ...fieldsOf(progress)], progress);

  return {
    // Not `gh auth status`, which fails when any account has expired, even one that is not in use.
    async whyUnavailable() {
      try {
        await route();
        return undefined;
      } catch (error) {
        if (!(error instanceof FormicaryError)) throw error;
        return `Pull requests need gh, logged in, and a remote on GitHub: ${error.message}`;
      }
    },

    propose: async (proposal) => propose(gh, await route(), proposal),

    async read({ url }) {
      const view = await gh.json(['pr', 'view', url, ...fieldsOf(everything)], everything);
      if (view.state === 'CLOSED') return { kind: 'closed' };
      if (view.state === 'OPEN') {
        return { kind: 'open', head: view.headRefOid, remarks: await remarksOn(url, view) };
      }
      return { kind: 'merged', commit: view.mergeCommit?.oid ?? view.headRefOid, by: view.mergedBy?.login };
    },

    async merge({ url }, head) {
      await merge(gh, url, head);

      const { state, mergeCommit } = await progressOf(url);
      return state === 'MERGED' ? (mergeCommit?.oid ?? head) : undefined;
    },

    async close({ url }) {
      const { ok, words } = await gh.attempt(['pr', 'close', url]);
      if (!ok && (await progressOf(url)).state === 'OPEN') throw refusal(words);
    },
  };
}

/** Branches are pushed to `head`, and pull requests opened in `base`. Where they are unknown, gh chooses. */
interface Route {
  head?: Repository;
  base?: Repository;
}

/** A fork proposes to the repository that gh would choose: that of `gh repo set-default`, or the remote `upstream`. */
async function findRoute(gh: Gh, git: Git, remote: string): Promise<Route> {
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

function nameOf({ url, owner, name }: Repository): string {
  return [url && new URL(url).host, owner.login, name].filter(Boolean).join('/');
}

async function propose(gh: Gh, route: Route, proposal: Proposal): Promise<PullRequest> {
  const { branch } = proposal;
  const owner = route.head?.owner.login;
  const isAcross = owner !== route.base?.owner.login;
  const inRepository = route.base ? ['--repo', nameOf(route.base)] : [];

  const title = shortened(proposal.title, MAX_TITLE);
  const body = fitted(proposal.body);
  const base = isAcross ? await existingBranch(gh, route.base, proposal.base) : proposal.base;
  const content = ['--title', title, '--body-file', '-', '--base', base];

  const listing = ['pr', 'list', '--head', branch, ...fieldsOf(listed), ...inRepository];
  const namesakes = await gh.json(listing, z.array(listed).default([]));
  // Anyone's fork may have a branch of the same name.
  const open = namesakes.find(({ headRepositoryOwner }) => !owner || headRepositoryOwner?.login === owner);

  if (!open) {
    const head = isAcross ? `${owner}:${branch}` : branch;
    const printed = await gh.run(['pr', 'create', '--head', head, ...content, ...inRepository], body);
    return { url: printed.split('\n').at(-1) ?? '' };
  }
  if (open.title !== title || open.body !== body || open.baseRefName !== base) {
    await gh.run(['pr', 'edit', open.url, ...content], body);
  }
  return { url: open.url };
}

/** A branch that only the fork has cannot be a base, so the default branch stands in for it. */
async function existingBranch(gh: Gh, base: Repository | undefined, branch: string): Promise<string> {
  const fallback = base?.defaultBranchRef?.name;
  if (!base?.url || !fallback || branch === fallback) return branch;

  const { ok, words } = await gh.attempt(apiCall(base.url, `branches/${encodeURIComponent(branch)}`));
  if (ok) return branch;
  if (words.includes('HTTP 404')) return fallback;
  throw refusal(words);
}

/** Cuts the middle, since the end names the item and its issue. Fences stay, so that quoted text stays quoted. */
function fitted(body: string): string {
  if (body.length <= MAX_BODY) return body;

  const start = body.lastIndexOf('\n', MAX_BODY * 0.7) + 1;
  const end = body.indexOf('\n', body.length - MAX_BODY * 0.2);
  const fences = body.slice(start, end).match(/^`{3,}.*/gm) ?? [];
  const gap = ['(Cut here to fit. formicary review shows all of it.)', ...fences].join('\n');
  return body.slice(0, start) + gap + (end < 0 ? '' : body.slice(end));
}

/** The method that the person last used comes first. A branch's rules may forbid one that the repository allows. */
async function merge(gh: Gh, url: string, head: string): Promise<void> {
  const home = url.replace(/\/pull\/[^/]*$/, '');
  const settings = await gh.json(
    ['repo', 'view', home, ...fieldsOf(mergeSettings)],
    mergeSettings.default({}),
  );
  const isAllowed = {
    merge: settings.mergeCommitAllowed,
    squash: settings.squashMergeAllowed,
    rebase: settings.rebaseMergeAllowed,
  };
  const usual = settings.viewerDefaultMergeMethod?.toLowerCase();
  const methods = Object.entries(isAllowed)
    .flatMap(([method, allowed]) => (allowed === false ? [] : [method]))
    .sort((a, b) => Number(b === usual) - Number(a === usual));

  let why = 'The repository allows no method of merging.';
  for (const method of methods) {
    const { ok, words } = await gh.attempt(['pr', 'merge', url, `--${method}`, '--match-head-commit', head]);
    if (ok) return;

    why = words;
    if (!/not allowed|merge commits|be rebased/i.test(words)) break;
  }
  throw refusal(why);
}
