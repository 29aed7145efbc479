import { messageOf } from '../base/errors.js';
import { AgentFailure } from '../council/agent.js';

/** A failure that the operator can mend, and that says nothing of the agent's skill. */
export function setupFault(message: string): AgentFailure {
  return new AgentFailure(message, { setupFault: true });
}

/** Read at each use, so that a missing secret costs one agent its turn and stops nothing else. */
export function secretIn(variable: string): string {
  const secret = process.env[variable]?.trim();
  if (!secret) throw setupFault(`The environment variable ${variable} is not set.`);
  // Otherwise the error of `fetch` would quote it, and the record would keep that.
  if (/[^ -~]/.test(secret)) throw setupFault(`${variable} holds characters that no key has.`);

  return secret;
}

/** `fetch` says only "fetch failed", and keeps the reason in the cause. */
export function rootCauseOf(error: unknown): string {
  if (error instanceof AggregateError) return rootCauseOf(error.errors[0]);
  return error instanceof Error && error.cause ? rootCauseOf(error.cause) : messageOf(error);
}
