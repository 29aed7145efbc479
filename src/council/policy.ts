import { z } from 'zod';
import type { Timeouts } from './agent.js';
import { type Quorum, quorumRules } from './quorum.js';
import { type Budget, budgetSchema, nameSchema } from './task.js';

export interface Policy {
  quorum: Quorum;
  /** Attempts at one subtask before it escalates. */
  maxRounds: number;
  /** Where nobody set `maxRounds`, one more attempt is allowed, by an agent that has had none. */
  hasSpareRound?: boolean;
  /** What an accepted result is worth. Without it, a few times what an attempt costs. */
  taskValueUsd?: number;
  /** Bids below this cannot lead. */
  minConfidence: number;
  /** Whether a clear leader is still put to the vote. */
  voteOnFastPath: boolean;
  /** What happens when the conflict path finds no two-thirds majority. */
  onDeadlock: 'strength' | 'escalate';
  escalationTarget: string;
  /** The id of the agent that splits a task with no subtasks. */
  planner?: string;
  /** For each limit that a task does not set itself. */
  budget?: Budget;
  timeoutsMs: Timeouts & { check: number };
}

const defaults: Policy = {
  quorum: { default: 'majority', overrides: {} },
  maxRounds: 2,
  hasSpareRound: true,
  minConfidence: 0,
  voteOnFastPath: true,
  onDeadlock: 'strength',
  escalationTarget: 'operator',
  timeoutsMs: { bid: 2000, negotiate: 5000, execute: 30_000, review: 30_000, check: 600_000 },
};

const templates = {
  financial_services: {
    quorum: {
      default: 'weighted',
      overrides: {
        risk_assessment: 'unanimous',
        trade_execution: 'human_in_the_loop',
        reporting: 'majority',
      },
    },
    maxRounds: 2,
    escalationTarget: 'compliance_team',
  },
  software_team: {
    quorum: { default: 'majority', overrides: { security: 'unanimous', deployment: 'human_in_the_loop' } },
    maxRounds: 3,
    escalationTarget: 'maintainers',
  },
  checked_only: {
    quorum: { default: 'none', overrides: {} },
    maxRounds: 3,
    voteOnFastPath: false,
  },
} satisfies Record<string, Partial<Policy>>;

/** A timer overflows past this, about 24 days. */
const MAX_DEADLINE_MS = 2 ** 31 - 1;
const deadline = z.int().positive().max(MAX_DEADLINE_MS).optional();

export const timeoutsSchema = z.strictObject({
  bid: deadline,
  negotiate: deadline,
  execute: deadline,
  review: deadline,
});

export const policySchema = z.strictObject({
  template: z.enum(Object.keys(templates) as (keyof typeof templates)[]).optional(),
  quorum: z
    .strictObject({
      default: z.enum(quorumRules).optional(),
      overrides: z.record(z.string(), z.enum(quorumRules)).optional(),
    })
    .optional(),
  maxRounds: z.int().min(1).max(100).optional(),
  taskValueUsd: z.number().positive().optional(),
  minConfidence: z.number().min(0).max(1).optional(),
  voteOnFastPath: z.boolean().optional(),
  onDeadlock: z.enum(['strength', 'escalate']).optional(),
  escalationTarget: nameSchema.optional(),
  planner: nameSchema.optional(),
  budget: budgetSchema.optional(),
  timeoutsMs: timeoutsSchema.extend({ check: deadline }).optional(),
});

export type PolicyInput = z.output<typeof policySchema>;

/** `input` over its template, over `base`. */
export function resolvePolicy({ template, ...input }: PolicyInput, base: Policy = defaults): Policy {
  const under: Policy = { ...base, ...(template && templates[template]) };

  return {
    ...overlay(under, { ...input, quorum: undefined, timeoutsMs: undefined }),
    hasSpareRound: template || input.maxRounds ? undefined : under.hasSpareRound,
    quorum: {
      default: input.quorum?.default ?? under.quorum.default,
      overrides: overlay(under.quorum.overrides, input.quorum?.overrides),
    },
    timeoutsMs: overlay(under.timeoutsMs, input.timeoutsMs),
  };
}

/** `under`, with each value that `over` defines. */
export function overlay<Values extends object>(under: Values, over: Partial<Values> = {}): Values {
  const given = Object.entries(over).filter(([, value]) => value !== undefined);
  return { ...under, ...Object.fromEntries(given) };
}
