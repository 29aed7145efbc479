import { setTimeout as sleep } from 'node:timers/promises';
import { jsonIn } from '../base/json.js';
import { escapeForSlack } from '../base/quoting.js';

export const CHAT_SERVICES = ['slack', 'teams', 'discord'] as const;

export type ChatService = (typeof CHAT_SERVICES)[number];

const TIMEOUT_MS = 15_000;
/** How long one message may wait for a service that asks for patience. */
const MAX_WAIT_MS = 60_000;
const MAX_TRIES = 6;

/** A length that stays within each service's limit after escaping, and a payload in which text pings nobody. */
export const CHAT_FORMS: Record<ChatService, { maxLength: number; payload(text: string): object }> = {
  slack: {
    maxLength: 3500,
    payload: (text) => ({ text: escapeForSlack(text), mrkdwn: false }),
  },
  discord: {
    maxLength: 1000,
    payload: (text) => ({
      content: text.replace(/[\\*_~`|[<>#]/g, '\\$&'),
      allowed_mentions: { parse: [] },
    }),
  },
  teams: {
    maxLength: 3500,
    payload: (text) => ({
      type: 'message',
      attachments: [
        {
          contentType: 'application/vnd.microsoft.card.adaptive',
          // Unlike a TextBlock, a TextRun is not read as Markdown.
          content: {
            type: 'AdaptiveCard',
            version: '1.2',
            body: text
              .split('\n')
              .filter(Boolean)
              .map((line) => ({ type: 'RichTextBlock', inlines: [{ type: 'TextRun', text: line }] })),
          },
        },
      ],
    }),
  },
};

/** The service whose incoming webhooks have an address of this form. */
export function chatServiceAt(url: string): ChatService | undefined {
  const { hostname, pathname } = new URL(url);

  if (hostname === 'hooks.slack.com' || pathname.startsWith('/services/T')) return 'slack';
  if (/^\/api(\/v\d+)?\/webhooks\/\d+\/[^/]+\/?$/.test(pathname)) return 'discord';
  return /^\/webhookb2\/|\/workflows\/[^/]+\/triggers\//.test(pathname) ? 'teams' : undefined;
}

export type PostFailure = { reason: string; isRateLimit?: true };

/**
 * Posts JSON to a webhook, and again when a 429 answer says that it may. Gives why it failed, if it did, and
 * never the address, which is a secret.
 */
export async function postJson(
  url: string,
  body: string,
  {
    headers = {},
    signal,
    timeoutMs = TIMEOUT_MS,
  }: { headers?: Record<string, string>; signal?: AbortSignal; timeoutMs?: number } = {},
): Promise<PostFailure | undefined> {
  let waitedMs = 0;

  for (let tries = 1; ; tries++) {
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body,
      redirect: 'manual',
      signal: AbortSignal.any([AbortSignal.timeout(timeoutMs), ...(signal ? [signal] : [])]),
    }).catch(() => undefined);
    if (!response) return { reason: 'did not answer' };

    const answer = await response.text().catch(() => '');
    // The connectors of Teams answer 200, and name the 429 in their text.
    const isLimited = response.status === 429 || answer.includes('returned HTTP error 429');
    if (!isLimited) return response.ok ? undefined : { reason: `answered ${response.status}` };

    const waitMs = Math.max(0, waitAskedFor(response, answer) ?? 500 * 2 ** tries);
    waitedMs += waitMs;
    if (tries === MAX_TRIES || waitedMs > MAX_WAIT_MS)
      return {
        reason: `answered 429, and asks for a wait of ${Math.ceil(waitMs / 1000)} s`,
        isRateLimit: true,
      };
    await sleep(waitMs, undefined, { signal });
  }
}

/** `Retry-After` holds seconds or a date. Discord also gives the seconds in its body. */
function waitAskedFor({ headers }: Response, answer: string): number | undefined {
  const header = headers.get('retry-after') || Number.NaN;
  const inBody = (jsonIn(answer) as { retry_after?: number } | null | undefined)?.retry_after;

  return [Number(header) * 1000, Date.parse(String(header)) - Date.now(), Number(inBody) * 1000].find(
    Number.isFinite,
  );
}
