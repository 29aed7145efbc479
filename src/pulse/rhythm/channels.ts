import { FormicaryError } from '../../base/errors.js';
import { escapeForSlack } from '../../base/quoting.js';
import type { PulseSettings } from '../settings.js';

export type Posted =
  { kind: 'posted'; channel: string; messages: number } | { kind: 'failed'; channel: string; reason: string };

const TIMEOUT_MS = 15_000;

/** A length that stays within each service's limit after escaping, and a payload in which text pings nobody. */
const SERVICES = {
  slack: {
    maxLength: 3500,
    payload: (text: string) => ({ text: escapeForSlack(text), mrkdwn: false }),
  },
  discord: {
    maxLength: 1000,
    payload: (text: string) => ({
      content: text.replace(/[\\*_~`|[<>#]/g, '\\$&'),
      allowed_mentions: { parse: [] },
    }),
  },
  teams: {
    maxLength: 3500,
    payload: (text: string) => ({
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

/** Posts plain text, in several messages if it is long. The URL is a secret, and no result or error holds it. */
export async function post(settings: PulseSettings, channel: string, text: string): Promise<Posted> {
  const { service, url } = webhookOf(settings, channel);
  const { maxLength, payload } = SERVICES[service];
  const messages = split(text, maxLength);

  for (const message of messages) {
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(payload(message)),
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch(() => undefined);

    await response?.body?.cancel();
    if (!response?.ok)
      return {
        kind: 'failed',
        channel,
        reason: response ? `${service} answered ${response.status}` : `${service} did not answer`,
      };
  }
  return { kind: 'posted', channel, messages: messages.length };
}

export function webhookOf(
  { channels }: PulseSettings,
  channel: string,
): { service: keyof typeof SERVICES; url: string } {
  const webhook = Object.hasOwn(channels, channel) ? channels[channel] : undefined;
  if (!webhook) {
    throw new FormicaryError(
      'no_channel',
      `The channel "${channel}" is not set up.`,
      `Give pulse.channels.${channel} a service and a urlEnv in formicary.yaml.`,
    );
  }

  const url = process.env[webhook.urlEnv] ?? '';
  if (!/^https?:\/\//.test(url)) {
    throw new FormicaryError(
      'no_channel',
      `${webhook.urlEnv} does not hold a URL.`,
      `Set it to the webhook of the channel "${channel}".`,
    );
  }
  return { service: webhook.service, url };
}

function split(text: string, maxLength: number): string[] {
  const pieces = text.match(new RegExp(`[^\\n]{1,${Math.floor(maxLength / 2)}}\\n*`, 'gu')) ?? [];
  const messages: string[] = [];

  for (const piece of pieces) {
    const last = messages.at(-1);
    if (last !== undefined && last.length + piece.length <= maxLength)
      messages[messages.length - 1] = last + piece;
    else messages.push(piece);
  }
  return messages.map((message) => message.trimEnd());
}
