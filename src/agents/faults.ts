import { messageOf } from '../base/errors.js';
import { dollars } from '../base/phrases.js';
import { AgentFailure, type BidRequest, type FailureDetails, type ProviderFault } from '../council/agent.js';

/** Why a turn came to nothing. */
export interface Failure extends Pick<FailureDetails, 'setupFault' | 'fault' | 'reachedLimit'> {
  reason: string;
}

/** The error to throw for a failure. A provider's fault is an event too. */
export function failed(
  { reason, ...cause }: Failure,
  { onEvent }: Pick<BidRequest, 'onEvent'>,
  details: FailureDetails = {},
): AgentFailure {
  if (cause.fault) onEvent?.({ kind: 'fault', fault: cause.fault });
  return new AgentFailure(reason, { ...details, ...cause });
}

export function providerFailure(reason: string, fault: ProviderFault): Failure {
  return { reason, setupFault: true, fault };
}

export function limitReached(name: string, limitUsd: number): Failure {
  return {
    reason: `${name} was stopped: going on could pass its limit of ${dollars(limitUsd)}.`,
    reachedLimit: true,
  };
}

/** Throws, with nothing spent, where `costUsd` does not fit the request's limit. An unknown cost needs some room. */
export function requireRoom(name: string, costUsd: number | undefined, { limitUsd }: BidRequest): void {
  // The limit is what subtractions left, so it may be short by a rounding error.
  if (limitUsd === undefined || (costUsd === undefined ? limitUsd > 0 : costUsd <= limitUsd + 1e-9)) return;

  const need = costUsd === undefined ? '' : `it needs ${dollars(costUsd)}, and `;
  throw new AgentFailure(`${name} was not started: ${need}its limit is ${dollars(limitUsd)}.`, {
    reachedLimit: true,
    costUsd: 0,
  });
}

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
