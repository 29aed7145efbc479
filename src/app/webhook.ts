import { createHmac, hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { eitherOf } from '../base/errors.js';
import { shortened } from '../base/phrases.js';
import { escapeForSlack } from '../base/quoting.js';
import type { Decision, Escalation } from '../council/deliberation/decision.js';
import { sameName } from '../council/names.js';
import { REASON_WORDS } from '../council/narrate.js';
import {
  CHAT_FORMS,
  CHAT_SERVICES,
  type ChatService,
  chatServiceAt,
  type PostFailure,
  postJson,
} from '../system/chat.js';
import { address, variableName } from '../system/setting-types.js';

const PAUSES_MS = [0, 500, 2000];
const TIMEOUT_MS = 5000;
const TITLE_LENGTH = 120;

export const webhookSchema = z
  .strictObject({
    url: address.optional().describe('The address that each escalation is posted to.'),
    urlEnv: variableName.optional().describe('The variable that holds an address that is itself a secret.'),
    secretEnv: variableName.optional().describe('The variable that holds the secret to sign with.'),
    service: z
      .enum(CHAT_SERVICES)
      .optional()
      .describe('The chat service to write for, if the address does not tell.'),
  })
  .refine(({ url, urlEnv }) => !url !== !urlEnv, 'Give either url or urlEnv');

type Webhook = z.output<typeof webhookSchema>;

/** Tells each escalation's target, if it has a webhook. Delivery is at least once, under a stable id. */
export async function notifyTargets(
  webhooks: Record<string, Webhook>,
  decision: Decision,
  signal: AbortSignal,
): Promise<void> {
  for (const escalation of decision.escalations) {
    const webhook = Object.entries(webhooks).find(([target]) => sameName(target, escalation.target))?.[1];
    if (!webhook) continue;

    const failure = await deliver(webhook, (service) => payloadFor(decision, escalation, service), signal);
    if (failure) throw new Error(`The webhook of ${escalation.target} was not delivered: ${failure}.`);
  }
}

/** The held output stays out: it may be large or private, and the target can ask for it. */
function payloadFor(decision: Decision, held: Escalation, service: ChatService | undefined): object {
  const { onApproval: _, ...escalation } = held;
  const { taskId, subtaskId, reason } = escalation;
  const attempts = decision.subtasks.find(({ id }) => id === subtaskId)?.attempts.length;
  const id = hash('sha256', JSON.stringify([taskId, subtaskId, attempts, reason])).slice(0, 32);

  // Any receiver may show `text` as Slack does, and it holds an agent's words.
  const { maxLength, payload } = CHAT_FORMS[service ?? 'slack'];
  const message = messageOn(decision, held, maxLength);
  return { id, text: escapeForSlack(message), escalation, ...(service && payload(message)) };
}

/** One message that says what waits, why, and how to answer. Only the agent's words are cut to fit. */
function messageOn(
  { task }: Decision,
  { taskId, reason, detail, onApproval }: Escalation,
  maxLength: number,
): string {
  const what = shortened(
    task.description
      .trim()
      .split('\n')[0]
      ?.replace(/^#+\s*/, '') ?? '',
    TITLE_LENGTH,
  );
  const rulings = [...(onApproval ? ['approve'] : []), 'reassign', 'reject'];

  const head = `Task ${taskId} waits for a person: ${what}\nWhy: ${REASON_WORDS[reason]}.`;
  const foot = `See it with: formicary trace ${taskId}\nThen ${eitherOf(rulings)} it.`;
  // A character may take two of the units that the services count.
  const room = Math.max(Math.floor((maxLength - head.length - foot.length) / 2), 1);
  return [head, shortened(detail, room), foot].filter(Boolean).join('\n');
}

/** Why it failed, if it did. Never the address, which may be a secret. */
async function deliver(
  webhook: Webhook,
  payload: (service: ChatService | undefined) => object,
  signal: AbortSignal,
): Promise<string | undefined> {
  const unset = [webhook.urlEnv, webhook.secretEnv].find((name) => name && !process.env[name]);
  if (unset) return `${unset} is not set`;

  const url = address.safeParse(webhook.url ?? process.env[webhook.urlEnv ?? '']).data;
  if (!url) return `${webhook.urlEnv} holds no http or https address`;

  const body = JSON.stringify(payload(webhook.service ?? chatServiceAt(url)));
  const secret = webhook.secretEnv && process.env[webhook.secretEnv];
  const headers: Record<string, string> = secret
    ? { 'formicary-signature': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}` }
    : {};

  let failure: PostFailure | undefined;
  for (const pause of PAUSES_MS) {
    await sleep(pause, undefined, { signal });
    failure = await postJson(url, body, { headers, signal, timeoutMs: TIMEOUT_MS });
    if (!failure || failure.isRateLimit) break;
  }
  return failure && `it ${failure.reason}`;
}
