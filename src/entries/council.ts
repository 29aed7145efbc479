import { z } from 'zod';
import { validate } from '../base/validate.js';
import { Council, warnUnlessClosed } from '../council/council.js';
import { type CouncilOptions as Options, readOptions } from '../council/options.js';
import { SqliteCouncilStore } from '../stores/sqlite/council-store.js';

export { FormicaryError } from '../base/errors.js';
export type * from '../council/agent.js';
export { AgentFailure } from '../council/agent.js';
export type { Decision, Escalation } from '../council/deliberation/decision.js';
export type { DeliberationEvent } from '../council/deliberation/events.js';
export { verifyExport } from '../council/evidence/formats.js';
export type { Reputation } from '../council/ledger/ledger.js';
export type { QuorumRule } from '../council/quorum.js';
export type { Subtask, Task, TaskInput } from '../council/task.js';
export { validateQuorum } from '../council/validate-quorum.js';
export type { Council };

export interface CouncilOptions extends Options {
  /** A SQLite file, or `:memory:`. */
  path: string;
  /** Whether opening takes up the deliberations that a dead process left running. It does by default. */
  resume?: boolean;
}

/** Opens the council whose records are at `path`. Several processes may have one file open at once. */
export async function openCouncil(options: CouncilOptions): Promise<Council> {
  validate(z.object({ path: z.string().min(1) }), options, 'the council options');

  const { path, resume = true, ...rest } = options;
  const setup = readOptions(rest);
  const council = new Council(new SqliteCouncilStore(path), setup);

  if (resume) council.resume().catch(warnUnlessClosed);
  return council;
}
