import { createHmac, timingSafeEqual } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Handler } from 'hono';
import { FormicaryError } from '../base/errors.js';
import { escapeForSlack, unescapeFromSlack } from '../base/quoting.js';
import type { PostedIdea } from '../pulse/filter/decide.js';
import type { Services } from './context.js';
import { refusalOf } from './refusals.js';

const FRESH_SECONDS = 300;
/** Slack gives up after three seconds. */
const PATIENCE_MS = 2500;

/** A slash command that posts an idea. Slack's signature stands in for a token. */
export function serveSlack(services: Services, variable: string): Handler {
  const secret = process.env[variable]?.trim();
  if (!secret) {
    const remedy = "Set it to the Slack app's signing secret, or remove server.slack.";
    throw new FormicaryError('token_missing', `${variable} is not set.`, remedy, { variable });
  }

  return async (c) => {
    const body = await c.req.text();
    checkSignature(secret, body, c.req.raw.headers);

    const slow = sleep(PATIENCE_MS, 'This is taking a while. Look for it in triage.', { ref: false });
    const text = await Promise.race([post(new URLSearchParams(body), services), slow]);
    return c.json({ response_type: 'ephemeral', text: escapeForSlack(text), mrkdwn: false });
  };
}

function checkSignature(secret: string, body: string, headers: Headers): void {
  const timestamp = headers.get('x-slack-request-timestamp') ?? '';
  const given = Buffer.from(headers.get('x-slack-signature') ?? '');
  const due = Buffer.from(
    `v0=${createHmac('sha256', secret).update(`v0:${timestamp}:${body}`).digest('hex')}`,
  );

  const isFresh = Math.abs(Date.now() / 1000 - Number(timestamp)) <= FRESH_SECONDS;
  if (isFresh && given.length === due.length && timingSafeEqual(given, due)) return;

  const remedy = "Check the signing secret and this server's clock.";
  throw new FormicaryError('bad_signature', 'The request has no fresh signature of Slack.', remedy);
}

/** What to tell the sender. Slack shows only an answer with status 200, so a refusal is words too. */
async function post(form: URLSearchParams, { pulses, log }: Services): Promise<string> {
  const text = unescapeFromSlack(form.get('text') ?? '').trim();
  if (!text) return `Say what the idea is: ${form.get('command') ?? '/idea'} Export the board as CSV`;

  // Marked, so that a name in chat cannot pass for the holder of a token or a clone.
  const name = `${form.get('user_name') || form.get('user_id') || 'someone'} (Slack)`;
  try {
    const pulse = await pulses.actingAs({ name, role: 'agent' });
    return receipt(await pulse.idea(text));
  } catch (thrown) {
    return `Not posted. ${refusalOf(thrown, log).error.message}`;
  }
}

function receipt({ id, repeats, exclusions }: PostedIdea): string {
  return [
    `Posted as ${id}.`,
    ...repeats.map((other) => `It seems to repeat ${other.id} (${other.status}): ${other.text}`),
    ...exclusions.map((exclusion) => `It runs into an exclusion: ${exclusion.text}`),
  ].join('\n');
}
