import { hash } from 'node:crypto';
import type { Message } from '@a2a-js/sdk';
import { RequestMalformedError } from '@a2a-js/sdk/errors';

/** `a2a:<sender>:<message>`, then `:<context>` if the sender named one. A token's name has no colon. */
const ID = /^a2a:(?<sender>[^:]+):[0-9a-f]{16}(?::(?<context>.+))?$/;
const CONTEXT = /^[!-~]{1,110}$/;

/**
 * The id holds all that A2A needs to know beyond the task itself, so any server can answer for it. A message
 * that is sent again gets the same id, and so joins its task.
 */
export function taskIdFor(sender: string, { messageId, contextId }: Message, text: string): string {
  if (contextId && !CONTEXT.test(contextId)) {
    throw new RequestMalformedError('Give a contextId of at most 110 ASCII characters, without spaces.');
  }

  const digest = hash('sha256', JSON.stringify([messageId, text]));
  return ['a2a', sender, digest.slice(0, 16), contextId].filter(Boolean).join(':');
}

export function senderOf(taskId: string): string | undefined {
  return ID.exec(taskId)?.groups?.sender;
}

/** A task that was given no context is its own. */
export function contextOf(taskId: string): string {
  return ID.exec(taskId)?.groups?.context ?? taskId;
}
