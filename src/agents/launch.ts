import type { StartOptions } from '../system/process-group.js';
import type { AgentSettings } from './settings.js';

/** The first keeps it from what is left to people. The second tells hooks that the verdict teaches trails. */
const MARKS = { FORMICARY_AGENT: '1', FORMICARY_COUNCIL: '1' };

export interface ConnectOptions {
  /** The folder that programs run in. */
  root: string;
}

/** How each program of an agent is started: where, and with what environment. */
export function launchOptions(
  _agent: AgentSettings,
  { root }: ConnectOptions,
  { cwd = root, idempotencyKey }: { cwd?: string; idempotencyKey?: string } = {},
): StartOptions {
  return { cwd, env: { ...process.env, ...MARKS, FORMICARY_IDEMPOTENCY_KEY: idempotencyKey } };
}
