/** Pull requests on GitHub, through `gh`. Text reaches it as an argument or on its input, never through a shell. */
import { z } from 'zod';
import { FormicaryError } from '../base/errors.js';
import { shortened } from '../base/phrases.js';
import { Git } from '../system/git.js';
import type { Forge, Proposal, PullRequest } from '../work/ports/forge.js';
import { account, fieldsOf, Gh, refusal } from './github-cli.js';
import { existingBranch, findRoute, nameOf, type Route, syncFork } from './github-forks.js';
import { conversation, remarkReader } from './github-remarks.js';

const MAX_TITLE = 256;
const MAX_BODY = 65_536;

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
  baseRefName: z.string().optional(),
  isCrossRepository: z.boolean().optional(),
});
const everything = progress.extend(conversation.shape);

const mergeSettings = z.object({
  mergeCommitAllowed: z.boolean().optional(),
  squashMergeAllowed: z.boolean().optional(),
  rebaseMergeAllowed: z.boolean().optional(),
  viewerDefaultMergeMethod: z.string().optional(),
});

export function githubForge(options: { root: string; remote: string; signal?: AbortSignal }): Forge {
  const gh = new Gh(options.root, options.signal);
  const remarksOn = remarkReader(gh);

  let known: Route | undefined;
  const route = async () => {
    known ??= await findRoute(gh, new Git(options.root), options.remote);
    return known;
  };
  const progressOf = (url: string) => gh.json(['pr', 'view', url, ...fieldsOf(progress)], progress);
  const catchUp = async ({ isCrossRepository, baseRefName }: z.output<typeof progress>) =>
    isCrossRepository && baseRefName ? syncFork(gh, await route(), baseRefName) : false;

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

      await catchUp(view);
      return { kind: 'merged', commit: view.mergeCommit?.oid ?? view.headRefOid, by: view.mergedBy?.login };
    },

    async merge({ url }, head) {
      if (await catchUp(await progressOf(url))) {
        const cause =
          'Upstream had commits that your fork lacked, so the change was not checked on top of them.';
        throw new FormicaryError('forge_failed', cause, 'The fork has them now: merge again.');
      }
      await merge(gh, url, head);

      const after = await progressOf(url);
      if (after.state !== 'MERGED') return undefined;

      // It is merged whether or not this works, and the next merge tries again.
      await catchUp(after).catch(() => undefined);
      return after.mergeCommit?.oid ?? head;
    },

    async close({ url }) {
      const { ok, words } = await gh.attempt(['pr', 'close', url]);
      if (!ok && (await progressOf(url)).state === 'OPEN') throw refusal(words);
    },
  };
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
