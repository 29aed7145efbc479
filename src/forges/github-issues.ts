/** Reads a repository's issues through `gh`, and tells whose words they hold. */
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { MINUTE_MS } from '../base/time.js';
import { writeAccess } from './github-access.js';
import { answerIn, apiCall, Gh, refusal } from './github-cli.js';

const FIELDS = 'number,title,body,url,state,labels';
/** An older gh or server does not know these. */
const NEWER_FIELDS = 'stateReason,blockedBy';
const PAGE = 100;
const LISTING_MS = 20 * MINUTE_MS;
const LONGEST_WAIT_MS = 5 * MINUTE_MS;
const MAX_WAITS = 5;

const LAST_EDIT = `query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { issue(number: $number) { lastEditedAt editor { login } } }
}`;

const person = z.object({ login: z.string() }).nullish();
const list = z.array(z.unknown()).default([]);

const event = z.object({
  event: z.string(),
  actor: person,
  created_at: z.string(),
  label: z.object({ name: z.string() }).nullish(),
});

const edit = z.object({ lastEditedAt: z.string().nullish(), editor: person });
const lastEdit = z.object({ data: z.object({ repository: z.object({ issue: edit.nullish() }) }) });

export interface IssueOptions {
  root: string;
  /** `[host/]owner/name`. Default: the one that gh chooses in `root`. */
  repository?: string;
  signal?: AbortSignal;
  onWait?: (ms: number) => void;
}

export function githubIssues({ root, repository, signal, onWait }: IssueOptions) {
  const gh = new Gh(root, signal);
  const mayWrite = writeAccess(gh);
  let homeUrl: string | undefined;

  /** A REST call that waits out a rate limit for as long as GitHub says. */
  async function patiently(call: string[]): Promise<string> {
    for (let waits = 0; ; waits++) {
      const { ok, stdout, words } = await gh.attempt([...call, '--include']);
      const end = stdout.search(/\r?\n\r?\n/);
      if (ok) return stdout.slice(end + 1);
      if (!isRateLimit(words)) throw refusal(words);

      const ms = waitIn(stdout.slice(0, end));
      if (ms > LONGEST_WAIT_MS || waits === MAX_WAITS) {
        throw refusal(`GitHub's rate limit is used up for about ${Math.ceil(ms / MINUTE_MS)} min.`);
      }
      onWait?.(ms);
      await sleep(ms, undefined, { signal });
    }
  }

  async function everyPage(url: string, path: string): Promise<unknown[]> {
    const pages: unknown[][] = [];
    do {
      const call = apiCall(url, `${path}per_page=${PAGE}&page=${pages.length + 1}`);
      pages.push(answerIn(await patiently(call), list));
    } while (pages.at(-1)?.length === PAGE);
    return pages.flat();
  }

  async function home(): Promise<string> {
    const view = ['repo', 'view', ...(repository ? [repository] : []), '--json', 'url'];
    return (await gh.json(view, z.object({ url: z.string() }))).url;
  }

  return {
    /** Open and closed ones, in no order. With a label, only those that bear it. */
    async list(label?: string): Promise<unknown[]> {
      const filters = [...(repository ? ['--repo', repository] : []), ...(label ? ['--label', label] : [])];
      const listing = (fields: string) =>
        new Gh(root, signal, LISTING_MS).attempt([
          'issue',
          'list',
          '--state',
          'all',
          '--limit',
          '1000000',
          '--json',
          fields,
          ...filters,
        ]);

      // It is asked first, since the rate limit that stops the listing would stop this too.
      homeUrl ??= await home();
      let answer = await listing(`${FIELDS},${NEWER_FIELDS}`);
      if (!answer.ok && /unknown json field|doesn't exist on type/i.test(answer.words))
        answer = await listing(FIELDS);
      if (answer.ok) return answerIn(answer.stdout, list);
      if (!isRateLimit(answer.words)) throw refusal(answer.words);

      // `gh issue list` can only start over. The REST API has an allowance of its own, and goes on from any page.
      const only = label ? `labels=${encodeURIComponent(label)}&` : '';
      return everyPage(homeUrl, `issues?state=all&direction=asc&${only}`);
    },

    /**
     * An issue form can label a stranger's issue, and an author can edit theirs after it was accepted. So the label
     * must come from someone with write access, and so must every edit since.
     */
    async whyNotTrusted(url: string, label: string | undefined): Promise<string | undefined> {
      const { hostname, pathname } = new URL(url);
      const [, owner, name, , number] = pathname.split('/');
      const isWriter = async (who: z.output<typeof person>) =>
        Boolean(who && (who.login === owner || (await mayWrite(url, who.login))));

      const events = z.array(event).parse(await everyPage(url, `issues/${number}/events?`));
      const labelled = events.findLast((each) => each.event === 'labeled' && each.label?.name === label);
      if (label && !(await isWriter(labelled?.actor))) {
        return `Its label "${label}" is not from someone who is known to have write access, so it does not count.`;
      }

      const variables = ['-f', `owner=${owner}`, '-f', `name=${name}`, '-F', `number=${number}`];
      const call = ['api', 'graphql', '--hostname', hostname, '-f', `query=${LAST_EDIT}`, ...variables];
      const body = answerIn(await patiently(call), lastEdit).data.repository.issue;
      const renamed = events.findLast((each) => each.event === 'renamed');

      for (const [at, by] of [
        [body?.lastEditedAt, body?.editor],
        [renamed?.created_at, renamed?.actor],
      ] as const) {
        if (at && at >= (labelled?.created_at ?? '') && !(await isWriter(by))) {
          return 'Someone without write access has edited it. To take the edit, read it and put the label on anew.';
        }
      }
      return undefined;
    },
  };
}

function isRateLimit(words: string): boolean {
  return /rate limit|HTTP 429/i.test(words);
}

/** As GitHub's docs ask: `retry-after`, else the reset of an allowance that is used up, else a minute. */
function waitIn(headers: string): number {
  const header = (name: string) => Number(new RegExp(`^${name}: *(\\d+)`, 'im').exec(headers)?.[1]);

  if (header('retry-after') >= 0) return header('retry-after') * 1000;
  if (header('x-ratelimit-remaining') !== 0) return MINUTE_MS;
  return Math.max(1000, header('x-ratelimit-reset') * 1000 - Date.now() || MINUTE_MS);
}
