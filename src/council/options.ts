import { z } from 'zod';
import { FormicaryError, suggest } from '../base/errors.js';
import { validate } from '../base/validate.js';
import type { Agent, ReviewRequest } from './agent.js';
import { type Constitution, type ConstitutionInput, constitutionSchema } from './constitution.js';
import type { Decision } from './deliberation/decision.js';
import type { DeliberationEvent } from './deliberation/events.js';
import type { AttemptEntry } from './ledger/entries.js';
import { sameName } from './names.js';
import { type Policy, type PolicyInput, policySchema, resolvePolicy, timeoutsSchema } from './policy.js';
import { nameSchema, type Subtask, type Task } from './task.js';

const MAX_AGENTS = 200;

export interface CheckRequest extends ReviewRequest {
  leader: string;
}

/** With `needsPerson`, a result that is not ok waits for a person's approval, and nobody is blamed. */
export type CheckResult = boolean | { ok: boolean; reason?: string; needsPerson?: boolean };

export interface HintRequest {
  task: Task;
  subtask: Subtask;
  leader: Agent;
  idempotencyKey: string;
  signal: AbortSignal;
}

export interface CouncilOptions {
  agents: Agent[];
  /** The keys of `policy` in the settings. */
  policy?: PolicyInput;
  /** The keys of a constitution's file. */
  constitution?: ConstitutionInput;
  /** A failed check rejects a result whatever reviewers say. One that throws escalates it, and blames nobody. */
  check?: (request: CheckRequest) => CheckResult | Promise<CheckResult>;
  /** Advice for the leader of an attempt. If it fails, the leader works without. */
  hint?: (request: HintRequest) => string | undefined | Promise<string | undefined>;
  /** Awaited whenever a task comes to rest, and again after a crash that interrupts it. Make it idempotent. */
  announce?: (decision: Decision, signal: AbortSignal) => void | Promise<void>;
  /** Called with each event once it is stored. A call that takes up a stored task tells its earlier events first. */
  onEvent?: (event: DeliberationEvent, taskId: string) => void;
  /** The same seed, clock and replies give the same decisions. */
  seed?: number;
  now?: () => number;
}

export interface Setup extends Pick<CouncilOptions, 'agents' | 'check' | 'hint' | 'announce' | 'onEvent'> {
  policy: Policy;
  constitution?: Constitution;
  seed: number;
  now: () => number;
  /** Given to each task that this council opens. */
  venue?: string;
  /** Outcomes from other installations, which the ledger starts from. They are never stored or sealed here. */
  teammates?: () => readonly AttemptEntry[];
  /** The only agents that may be elected. All, if left out. */
  leaders?: readonly string[];
}

const callback = z.custom((value) => typeof value === 'function', 'Give a function');

const agentSchema = z.object({
  id: nameSchema,
  skills: z.array(z.string()),
  costUsd: z.number().nonnegative().optional(),
  timeoutsMs: timeoutsSchema.optional(),
  execute: callback,
});

const optionsSchema = z.strictObject({
  agents: z.array(agentSchema).max(MAX_AGENTS),
  policy: policySchema.default({}),
  constitution: constitutionSchema.optional(),
  check: callback.optional(),
  hint: callback.optional(),
  announce: callback.optional(),
  onEvent: callback.optional(),
  seed: z.number().default(1),
  now: callback.optional(),
});

export function readOptions(options: CouncilOptions): Setup {
  const { policy, constitution, seed } = validate(optionsSchema, options, 'the council options');
  const { agents, now = Date.now } = options;

  refuseTwins(agents);
  const planner = policy.planner === undefined ? undefined : findPlanner(agents, policy.planner);

  return {
    ...options,
    agents: [...agents],
    policy: resolvePolicy({ ...policy, planner }),
    constitution,
    seed,
    now,
  };
}

/** A vote could not tell them apart. */
function refuseTwins(agents: readonly Agent[]): void {
  for (const [index, { id }] of agents.entries()) {
    const twin = agents.slice(0, index).find((other) => sameName(other.id, id));
    if (!twin) continue;

    const remedy = 'Give each agent an id that differs in more than letter case.';
    throw new FormicaryError('duplicate_agent', `Agents "${twin.id}" and "${id}" share an id.`, remedy, {
      id,
    });
  }
}

function findPlanner(agents: readonly Agent[], name: string): string {
  const planner = agents.find(({ id }) => sameName(id, name));
  if (planner) return planner.id;

  const ids = agents.map(({ id }) => id);
  const remedy = ids.length > 0 ? suggest(name, ids) : 'Add it to the agents.';
  throw new FormicaryError('unknown_agent', `The planner "${name}" is not an agent.`, remedy, {
    agent: name,
  });
}
