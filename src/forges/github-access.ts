import { z } from 'zod';
import { MINUTE_MS } from '../base/time.js';
import { answerIn, apiCall, type Gh, refusal } from './github-cli.js';

/** How long an answer is kept, and so how long someone whose access has ended is still listened to. */
const KEPT_MS = 5 * MINUTE_MS;

/** GitHub gives the role "maintain" as `write`, and "triage" as `read`. */
const permission = z.object({ permission: z.string() }).optional();

const REVIEWERS = `query($owner: String!, $name: String!, $number: Int!, $endCursor: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviews(first: 100, after: $endCursor) {
        nodes { author { login } authorCanPushToRepository }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}`;

/** Whether a person may push to the repository of the pull request or issue at `url`. */
export type WriteAccess = (url: string, login: string) => Promise<boolean>;

/** Asks for the permission itself, since a "member" or "collaborator" may have no more than read access. */
export function writeAccess(gh: Gh): WriteAccess {
  const answers = new Map<string, { mayWrite: boolean; until: number }>();

  return async (url, login) => {
    const call = apiCall(url, `collaborators/${encodeURIComponent(login)}/permission`);
    const key = call.join(' ');
    const known = answers.get(key);
    if (known && known.until > Date.now()) return known.mayWrite;

    const { ok, stdout, words } = await gh.attempt(call);
    if (!ok && (!/HTTP 40[34]/.test(words) || /rate limit/i.test(words))) throw refusal(words);

    // GitHub tells permissions only to those who may push. Of a reviewer, it tells anyone.
    if (!ok && words.includes('HTTP 403')) return (await reviewersWhoMayPush(gh, url)).includes(login);

    const mayWrite = ok && ['admin', 'write'].includes(answerIn(stdout, permission)?.permission ?? '');
    answers.set(key, { mayWrite, until: Date.now() + KEPT_MS });
    return mayWrite;
  };
}

async function reviewersWhoMayPush(gh: Gh, url: string): Promise<string[]> {
  const { hostname, pathname } = new URL(url);
  const [, owner, name, kind, number] = pathname.split('/');
  if (kind !== 'pull') return [];

  const variables = ['-f', `owner=${owner}`, '-f', `name=${name}`, '-F', `number=${number}`];
  const logins =
    '.data.repository.pullRequest.reviews.nodes[] | select(.authorCanPushToRepository) | .author.login';
  const call = ['api', 'graphql', '--hostname', hostname, '--paginate', '-f', `query=${REVIEWERS}`];

  return (await gh.run([...call, ...variables, '--jq', logins])).split('\n');
}
