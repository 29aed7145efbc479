import { FormicaryError } from '../../base/errors.js';
import { CHAT_FORMS, type ChatService, postJson } from '../../system/chat.js';
import type { PulseSettings } from '../settings.js';

export type Posted =
  { kind: 'posted'; channel: string; messages: number } | { kind: 'failed'; channel: string; reason: string };

/** Posts plain text, in several messages if it is long. The URL is a secret, and no result or error holds it. */
export async function post(settings: PulseSettings, channel: string, text: string): Promise<Posted> {
  const { service, url } = webhookOf(settings, channel);
  const { maxLength, payload } = CHAT_FORMS[service];
  const messages = split(text, maxLength);

  for (const message of messages) {
    const failure = await postJson(url, JSON.stringify(payload(message)));
    if (failure) return { kind: 'failed', channel, reason: `${service} ${failure.reason}` };
  }
  return { kind: 'posted', channel, messages: messages.length };
}

export function webhookOf(
  { channels }: PulseSettings,
  channel: string,
): { service: ChatService; url: string } {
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
