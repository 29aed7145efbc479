import { runToEnd } from '../../system/process-group.js';
import { titleOf, trailerOf } from './briefs.js';
import { branchOf, type Job } from './jobs.js';
import type { Site } from './site.js';

const NETWORK_MS = 120_000;

export type PullRequest = { kind: 'open'; url: string } | { kind: 'failed'; reason: string };

type Said = { ok: boolean; text: string };

export async function whyNoPullRequests(site: Site, signal: AbortSignal): Promise<string | undefined> {
  const remote = remoteOf(site);
  if (!(await site.git.lines('remote')).includes(remote)) return `--pr needs the remote ${remote}.`;

  const { ok, text } = await gh(site, ['auth', 'status'], { signal });
  return ok ? undefined : `--pr needs gh, logged in: ${text}`;
}

/** Pushes the item's branch, never by force. A pull request that is open already is found, and not opened again. */
export async function openPullRequest(
  site: Site,
  job: Job,
  { verdict, summary }: { verdict: string; summary: string },
): Promise<PullRequest> {
  const branch = branchOf(job.item.id);
  const push = await site.git.attempt(
    ['push', '--quiet', remoteOf(site), `refs/heads/${branch}:refs/heads/${branch}`],
    {
      timeoutMs: NETWORK_MS,
    },
  );
  if (!push.ok) return { kind: 'failed', reason: push.stderr };

  const open = await gh(site, ['pr', 'list', '--head', branch, '--json', 'url', '--jq', '.[].url']);
  if (!open.ok || open.text) return resultOf(open);

  const base = await baseBranchOf(site, job);
  const flags = [
    '--head',
    branch,
    '--title',
    titleOf(job),
    '--body-file',
    '-',
    ...(base ? ['--base', base] : []),
  ];
  const body = [verdict, fenced(summary), trailerOf(job)].join('\n\n');

  return resultOf(await gh(site, ['pr', 'create', ...flags], { input: body }));
}

/** The one branch that it is stacked on, if the remote has it. Without a name, gh takes the repository's default. */
async function baseBranchOf(site: Site, { onto }: Job): Promise<string | undefined> {
  const [parent, another] = onto.map(branchOf);
  if (!parent || another) return site.workspace.settings.main;

  const listing = ['ls-remote', '--exit-code', remoteOf(site), `refs/heads/${parent}`];
  const { ok } = await site.git.attempt(listing, { timeoutMs: NETWORK_MS });
  return ok ? parent : site.workspace.settings.main;
}

/** As code, an agent's words mention nobody and close no issue. Quoted, they hold no fence and no trailer. */
function fenced(text: string): string {
  return ['```', text.replace(/^/gm, '> '), '```'].join('\n');
}

function resultOf({ ok, text }: Said): PullRequest {
  return ok ? { kind: 'open', url: text.split('\n').at(-1) ?? '' } : { kind: 'failed', reason: text };
}

function remoteOf({ workspace }: Site): string {
  return workspace.settings.remote || 'origin';
}

async function gh(
  { project }: Site,
  args: string[],
  options: { input?: string; signal?: AbortSignal } = {},
): Promise<Said> {
  const limit = AbortSignal.timeout(NETWORK_MS);
  const signal = options.signal ? AbortSignal.any([options.signal, limit]) : limit;

  try {
    const run = await runToEnd(['gh', ...args], { cwd: project.root, input: options.input, signal });
    if (run.kind === 'not_started') return { ok: false, text: run.reason };
    return { ok: run.code === 0, text: (run.code === 0 ? run.stdout : run.stderr || run.stdout).trim() };
  } catch (error) {
    if (!limit.aborted) throw error;
    return { ok: false, text: 'gh did not answer.' };
  }
}
