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
const deadline = (text: string) => z.int().positive().max(MAX_DEADLINE_MS).optional().describe(text);

export const timeoutsSchema = z.strictObject({
  bid: deadline('The deadline for a bid.'),
  negotiate: deadline('The deadline for a plan, an argument or a vote.'),
  execute: deadline('The deadline for an attempt.'),
  review: deadline('The deadline for a review.'),
});

const rule = z.enum(quorumRules);

// A default is stated and not applied here, since a template or a replayed task may lie under what is given.
export const policySchema = z.strictObject({
  template: z
    .enum(Object.keys(templates) as (keyof typeof templates)[])
    .optional()
    .describe(
      'Values for the other keys to override. ' +
        '`financial_services`: a weighted quorum, but unanimous for `risk_assessment`, a person for `trade_execution` and a majority for `reporting`; 2 rounds; target `compliance_team`. ' +
        '`software_team`: a majority, but unanimous for `security` and a person for `deployment`; 3 rounds; target `maintainers`. ' +
        '`checked_only`: no quorum, 3 rounds, and no vote on a clear leader.',
    ),
  quorum: z
    .strictObject({
      default: rule.optional().describe('The rule that reviews must meet. Default: `majority`.'),
      overrides: z.record(z.string(), rule).optional().describe('Other rules, by capability.'),
    })
    .optional(),
  maxRounds: z
    .int()
    .min(1)
    .max(100)
    .optional()
    .describe(
      'Attempts at one subtask before it escalates. Default: 2, and a third by an agent that has had none.',
    ),
  taskValueUsd: z
    .number()
    .positive()
    .optional()
    .describe(
      "What a right result is worth, and a wrong one that is accepted costs. The higher, the less price counts in an election. Default: 5 and 20 times the contenders' average price.",
    ),
  minConfidence: z
    .number()
    .min(0)
    .max(1)
    .optional()
    .describe('An agent that bids less cannot lead. Default: 0.'),
  voteOnFastPath: z
    .boolean()
    .optional()
    .describe('Whether a contender that is clearly ahead is still put to the vote. Default: true.'),
  onDeadlock: z
    .enum(['strength', 'escalate'])
    .optional()
    .describe(
      'What decides a close election that finds no two-thirds majority: the strongest case, or a person. Default: `strength`.',
    ),
  escalationTarget: nameSchema
    .optional()
    .describe('Whom an escalation waits for, and whose webhook is called. Default: `operator`.'),
  planner: nameSchema
    .optional()
    .describe(
      'The id of the agent that splits a task into subtasks. If its plan is unusable, the task stays whole.',
    ),
  budget: budgetSchema.optional().describe('For each limit that a task does not set itself.'),
  timeoutsMs: z
    .strictObject({
      bid: deadline(
        `For a bid. An agent's own deadlines come first, and programs and models have longer ones. Default: ${defaults.timeoutsMs.bid}.`,
      ),
      negotiate: deadline(`For a plan, an argument or a vote. Default: ${defaults.timeoutsMs.negotiate}.`),
      execute: deadline(`For an attempt. Default: ${defaults.timeoutsMs.execute}.`),
      review: deadline(`For a review. Default: ${defaults.timeoutsMs.review}.`),
      check: deadline(`For the check. Default: ${defaults.timeoutsMs.check}.`),
    })
    .optional(),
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
