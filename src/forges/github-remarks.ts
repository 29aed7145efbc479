/** What on a pull request asks for a change. A remark instructs an agent and spends money, so its author is checked. */
import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import { compareText, entryIn } from '../base/collections.js';
import { paragraphs } from '../base/phrases.js';
import type { Remark } from '../work/ports/forge.js';
import { type WriteAccess, writeAccess } from './github-access.js';
import { answerIn, apiCall, type Gh } from './github-cli.js';

const RED = new Set(['FAILURE', 'ERROR', 'TIMED_OUT', 'STARTUP_FAILURE']);
const MAX_EXPLAINED_CHECKS = 3;
const LOG_LINES = 60;
const MAX_REASON = 6000;

/** Words that ask for nothing. */
const PRAISE =
  /\b(lgtm|looks (good|great|fine)( to me)?|ship it|approved?|thanks|thank you|nice|great)\b|\+1|:\w+:/gi;

const text = z.string().nullish();
const author = z.object({ login: z.string() }).nullish();
const written = z.object({
  id: z.string(),
  author,
  authorAssociation: text,
  body: z.string(),
  createdAt: text,
  submittedAt: text,
});

/** A check run has the first five fields, and a commit status the last three. */
const checkResult = z.object({
  name: text,
  workflowName: text,
  conclusion: text,
  detailsUrl: text,
  startedAt: text,
  context: text,
  state: text,
  targetUrl: text,
});
type CheckResult = z.output<typeof checkResult>;

/** The fields of `gh pr view` that remarks are made of. gh reads every page of each. */
export const conversation = z.object({
  headRefOid: z.string(),
  headRepositoryOwner: author,
  comments: z.array(written.extend({ isMinimized: z.boolean().optional() })).nullish(),
  reviews: z.array(written.extend({ state: z.string() })).nullish(),
  statusCheckRollup: z.array(checkResult).nullish(),
});
type Conversation = z.output<typeof conversation>;

const lineComment = z.object({
  id: z.number(),
  user: z.object({ login: z.string(), type: text }).nullish(),
  author_association: text,
  body: z.string(),
  path: z.string(),
  line: z.number().nullish(),
  original_line: z.number().nullish(),
  created_at: text,
});

interface Comment {
  key: string;
  by: string | undefined;
  association: string | null | undefined;
  at: string | null | undefined;
  place?: string;
  body: string;
}

export function remarkReader(gh: Gh): (url: string, view: Conversation) => Promise<Remark[]> {
  const access = writeAccess(gh);
  // A watcher reads each pull request again and again, and a log is fetched once.
  const lastRed = new Map<string, Remark>();

  return async (url, view) => {
    const comments = await trusted(access, url, view, await commentsOn(gh, url, view));
    const failed = failedChecks(view.statusCheckRollup ?? []);
    if (!failed.length) return comments;

    const key = `ci:${view.headRefOid}`;
    let red = lastRed.get(url);
    if (red?.key !== key) {
      red = { key, kind: 'ci', by: 'CI', text: await explain(gh, url, view.headRefOid, failed) };
      lastRed.set(url, red);
    }
    return [...comments, red];
  };
}

async function commentsOn(gh: Gh, url: string, { comments, reviews }: Conversation): Promise<Comment[]> {
  const shown = (comments ?? []).filter(({ isMinimized }) => !isMinimized);
  const standing = (reviews ?? []).filter(({ state }) => state !== 'PENDING' && state !== 'DISMISSED');

  const general = [...shown, ...standing].map((comment) => ({
    key: `comment:${comment.id}`,
    by: comment.author?.login,
    association: comment.authorAssociation,
    at: comment.createdAt ?? comment.submittedAt,
    body: comment.body,
  }));
  // Every comment on a line belongs to a review.
  const onLines = standing.length ? await lineCommentsOn(gh, url) : [];

  return [...general, ...onLines]
    .filter(({ body }) => /[\p{L}\p{N}?]/u.test(body.replace(PRAISE, '')))
    .sort((a, b) => compareText(a.at ?? '', b.at ?? ''));
}

async function lineCommentsOn(gh: Gh, url: string): Promise<Comment[]> {
  const call = apiCall(url, `pulls/${url.split('/').at(-1)}/comments?per_page=100`);
  const comments = await gh.json([...call, '--paginate'], z.array(lineComment).default([]));

  return comments.map((comment) => ({
    key: `line:${comment.id}`,
    by: comment.user?.type === 'Bot' ? undefined : comment.user?.login,
    association: comment.author_association,
    at: comment.created_at,
    place: [comment.path, comment.line ?? comment.original_line].filter(Boolean).join(':'),
    body: comment.body,
  }));
}

/** The owner of a fork may write to its branch, whatever they may do in the repository that it proposes to. */
async function trusted(access: WriteAccess, url: string, view: Conversation, comments: Comment[]) {
  const remarks: Remark[] = [];
  const answers = new Map<string, Promise<boolean>>();

  for (const { key, by, association, place, body } of comments) {
    if (!by) continue;

    const isOwner = association === 'OWNER' || by === view.headRepositoryOwner?.login;
    if (isOwner || (await entryIn(answers, by, () => access(url, by)))) {
      remarks.push({ key, kind: 'comment', by, text: place ? `${place}: ${body}` : body });
    }
  }
  return remarks;
}

/** Of a check that was run again, only the last run counts. One that waits to start has the year 1 as its start. */
function failedChecks(results: CheckResult[]): CheckResult[] {
  const startOf = ({ startedAt }: CheckResult) =>
    !startedAt || startedAt.startsWith('0001') ? '9' : startedAt;
  const inOrder = results.toSorted((a, b) => compareText(startOf(a), startOf(b)));
  const latest = new Map(inOrder.map((result) => [nameOf(result), result]));

  return [...latest.values()].filter(({ conclusion, state }) => RED.has(conclusion || state || ''));
}

function nameOf({ workflowName, name, context }: CheckResult): string {
  return [workflowName, name, context].filter(Boolean).join(' / ');
}

async function explain(gh: Gh, url: string, head: string, failed: CheckResult[]): Promise<string> {
  const accounts = failed.map(async (result, index) => {
    const link = result.detailsUrl || result.targetUrl;
    const reason = index < MAX_EXPLAINED_CHECKS ? await reasonFor(gh, url, head, result) : '';
    const quoted = reason
      .trim()
      .slice(-MAX_REASON)
      .replace(/^(?=.)/gm, '    ');

    return paragraphs(`The check "${nameOf(result)}" failed.${link ? ` ${link}` : ''}`, quoted);
  });
  return paragraphs(...(await Promise.all(accounts)));
}

const statuses = z.object({ statuses: z.array(z.object({ context: text, description: text })) });
const checkRuns = z.object({
  check_runs: z.array(z.object({ output: z.object({ title: text, summary: text }) })),
});

/** Empty where GitHub no longer has it or will not show it: the check's name is still worth telling. */
async function reasonFor(gh: Gh, url: string, head: string, result: CheckResult): Promise<string> {
  const get = async (path: string, read: (answer: string) => string | null | undefined) => {
    const { ok, stdout } = await gh.attempt(apiCall(url, path));
    return (ok && stdout && read(stdout)) || '';
  };

  const job = result.detailsUrl?.match(/\/actions\/runs\/\d+\/job\/(\d+)/)?.[1];
  if (job) return endOfFailure(await logOf(gh, url, job));

  if (result.name) {
    return get(`commits/${head}/check-runs?check_name=${encodeURIComponent(result.name)}`, (answer) => {
      const output = answerIn(answer, checkRuns).check_runs[0]?.output;
      return paragraphs(output?.title ?? '', output?.summary ?? '');
    });
  }
  return get(`commits/${head}/status?per_page=100`, (answer) => {
    return answerIn(answer, statuses).statuses.find(({ context }) => context === result.context)?.description;
  });
}

/** Logs are coloured. A newer gh prints them only with a flag, which an older one does not know. */
async function logOf(gh: Gh, url: string, job: string): Promise<string> {
  const call = apiCall(url, `actions/jobs/${job}/logs`);
  const first = await gh.attempt([...call, '--allow-escape-sequences']);
  const { ok, stdout } = first.words.startsWith('unknown flag') ? await gh.attempt(call) : first;
  return ok ? stdout : '';
}

/** A job's log goes on after its last error, with the steps that clean up. */
function endOfFailure(log: string): string {
  const lines = log.trimEnd().split(/\r?\n/);
  const end = lines.findLastIndex((line) => line.includes('##[error]')) + 1 || lines.length;

  return lines
    .slice(Math.max(0, end - LOG_LINES), end)
    .map((line) => stripVTControlCharacters(line).replace(/^\S+T[\d:.]+Z /, ''))
    .join('\n');
}
