import { createHmac, hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { messageOf } from '../base/errors.js';
import { escapeForSlack } from '../base/quoting.js';
import type { Decision, Escalation } from '../council/deliberation/decision.js';
import { sameName } from '../council/names.js';
import { address, variableName } from '../system/setting-types.js';

const PAUSES_MS = [0, 500, 2000];
const TIMEOUT_MS = 5000;

export const webhookSchema = z
  .strictObject({
    url: address.optional(),
    urlEnv: variableName.optional().describe('The variable that holds an address that is itself a secret.'),
    secretEnv: variableName.optional().describe('The variable that holds the secret to sign with.'),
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

    const failure = await deliver(webhook, JSON.stringify(payloadFor(decision, escalation)), signal);
    if (failure) throw new Error(`The webhook of ${escalation.target} was not delivered: ${failure}.`);
  }
}

/** The held output stays out: it may be large or private, and the target can ask for it. */
function payloadFor(decision: Decision, { onApproval, ...escalation }: Escalation) {
  const { taskId, subtaskId, reason, detail } = escalation;
  const attempts = decision.subtasks.find(({ id }) => id === subtaskId)?.attempts.length;
  const identity = JSON.stringify([taskId, subtaskId, attempts, reason]);

  // Chat services show `text`, and `detail` holds an agent's words.
  const text = escapeForSlack(`Task ${taskId} waits for a person (${reason}): ${detail}`);

  return { id: hash('sha256', identity).slice(0, 32), text, escalation };
}

/** Why it failed, if it did. Never the address, which may be a secret. */
async function deliver(webhook: Webhook, body: string, signal: AbortSignal): Promise<string | undefined> {
  const unset = [webhook.urlEnv, webhook.secretEnv].find((name) => name && !process.env[name]);
  if (unset) return `${unset} is not set`;

  const url = address.safeParse(webhook.url ?? process.env[webhook.urlEnv ?? '']).data;
  if (!url) return `${webhook.urlEnv} holds no http or https address`;

  const secret = webhook.secretEnv && process.env[webhook.secretEnv];
  const headers = new Headers({ 'content-type': 'application/json' });
  if (secret)
    headers.set('formicary-signature', `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`);

  let failure: string | undefined;
  for (const pause of PAUSES_MS) {
    await sleep(pause, undefined, { signal });
    failure = await post(url, {
      headers,
      body,
      signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
    });
    if (!failure) break;
  }
  return failure;
}

async function post(url: string, request: RequestInit): Promise<string | undefined> {
  try {
    const response = await fetch(url, { ...request, method: 'POST', redirect: 'error' });
    await response.body?.cancel();
    return response.ok ? undefined : `it answered ${response.status}`;
  } catch (error) {
    return messageOf(error);
  }
}
