import { z } from 'zod';
import type { Decision, Escalation } from '../../council/deliberation/decision.js';
import type { DeliberationEvent } from '../../council/deliberation/events.js';
import type { Verification } from '../../council/evidence/verify.js';
import { statuses } from '../../council/records.js';
import type { Replay } from '../../council/replay.js';
import type { FeedItem, Summary } from '../../council/store.js';
import { budgetSchema, type Task } from '../../council/task.js';
import { shape, texts, time } from './route.js';

export const status = z.enum(statuses);

const kind = z.enum(['task', 'question']);
const spent = { costUsd: z.number().optional(), tokens: z.number().optional() };

const reason = z.enum([
  'no_quorum',
  'no_majority',
  'not_unanimous',
  'below_threshold',
  'requires_human_approval',
  'no_bids',
  'confidence_below',
  'execution_failed',
  'check_failed',
  'over_budget',
  'policy_denied',
  'question',
]);

const request = z.object({
  method: z.enum([
    'plan',
    'bid',
    'argue',
    'vote',
    'execute',
    'review',
    'assess',
    'hint',
    'check',
    'announce',
  ]),
  agent: z.string().optional(),
  subtask: z.string().optional(),
  round: z.number().optional(),
});

export const summary = shape<Summary>(
  'TaskSummary',
  z.object({
    id: z.string(),
    number: z.int().describe('Larger for a later task.'),
    kind,
    title: z.string(),
    status,
    openedAt: time,
    updatedAt: time,
  }),
);

const task = shape<Task>(
  'Task',
  z.object({
    id: z.string(),
    kind,
    description: z.string(),
    venue: z.string().optional(),
    subtasks: z.array(
      z.object({
        id: z.string(),
        capability: z.string(),
        description: z.string().optional(),
        dependsOn: texts,
      }),
    ),
    budget: budgetSchema.optional(),
  }),
);

export const escalation = shape<Escalation>(
  'Escalation',
  z.object({
    taskId: z.string(),
    subtaskId: z.string(),
    attempt: z
      .int()
      .describe('How many attempts there have been. Give it with a ruling, and a stale one is refused.'),
    agent: z.string().optional().describe('Who made the last attempt.'),
    reason,
    detail: z.string(),
    target: z.string(),
    absent: texts,
    assignees: texts.describe('The agents that it can be reassigned to.'),
    onApproval: z
      .union([
        z.object({ kind: z.literal('commit'), output: z.unknown() }),
        z.object({ kind: z.literal('attempt'), agent: z.string(), allowanceUsd: z.number().optional() }),
      ])
      .optional()
      .describe('What approval would do. Missing where there is nothing to approve.'),
  }),
);

const attempt = z.object({
  agent: z.string(),
  idempotencyKey: z.string(),
  verdict: z
    .union([
      z.object({ kind: z.literal('accepted') }),
      z.object({ kind: z.enum(['rejected', 'unjudged']), reason, detail: z.string() }),
    ])
    .optional(),
  truth: z.number().optional(),
  ruling: z
    .object({
      kind: z.enum(['approved', 'rejected']),
      by: z.string().optional(),
      note: z.string().optional(),
      at: time,
    })
    .optional()
    .describe('What a person decided about its held result. That stands above the verdict.'),
  hint: z.string().optional(),
  calls: z.array(z.object({ capability: z.string(), ok: z.boolean() })).optional(),
  ...spent,
});

const cost = z.object({
  agent: z.string(),
  method: z.enum(['plan', 'bid', 'argue', 'vote', 'execute', 'review']),
  subtask: z.string().optional(),
  attempt: z.int().optional(),
  ...spent,
  isEstimate: z.boolean().optional(),
  wasInterrupted: z.boolean().optional(),
});

const election = z.object({
  leader: z.string(),
  method: z.enum(['sole_bid', 'standing', 'strength', 'tie_break', 'vote', 'objection']),
  path: z.enum(['uncontested', 'fast', 'conflict']),
  dissent: z.array(z.object({ voter: z.string(), for: z.string(), reason: z.string().optional() })),
});

export const decision = shape<Decision>(
  'Decision',
  z.object({
    id: z.string(),
    task,
    status,
    reason: z.enum([...reason.options, 'rejected', 'cancelled']).optional(),
    detail: z.string().optional(),
    subtasks: z.array(
      z.object({
        id: z.string(),
        capability: z.string(),
        status: z.enum(['committed', 'escalated', 'open']),
        leader: z.string().optional(),
        support: texts,
        output: z.unknown().optional(),
        election: election.optional(),
        attempts: z.array(attempt),
      }),
    ),
    escalations: z.array(escalation),
    absent: z.array(
      request.extend({
        why: z.enum(['timeout', 'malformed', 'error']),
        detail: z.string(),
        setupFault: z.boolean().optional(),
        fault: z
          .object({
            kind: z.enum(['usage_limit', 'rate_limit', 'unavailable', 'unauthorized']),
            resetsAt: time.optional(),
          })
          .optional(),
        reachedLimit: z.boolean().optional(),
      }),
    ),
    costs: z.array(cost),
    isCostPartial: z
      .boolean()
      .optional()
      .describe('Some line has no figure, so more was spent than `costUsd`.'),
    ...spent,
  }),
);

export const event = shape(
  'Event',
  z
    .looseObject({ type: z.string(), at: time })
    .describe(
      'One stored event. Its other fields depend on its type.',
    ) as z.ZodType as z.ZodType<DeliberationEvent>,
);

export const feedItem = shape<FeedItem>(
  'FeedItem',
  z.object({
    position: z.int().describe('Its place among the events of all tasks.'),
    taskId: z.string(),
    event,
  }),
);

export const verification = shape<Verification>(
  'Verification',
  z.union([
    z.object({
      ok: z.literal(true),
      taskId: z.string(),
      root: z.string(),
      events: z.int(),
      unsealed: z.int().optional().describe('How many events came after the seal.'),
    }),
    z.object({ ok: z.literal(false), problem: z.string(), event: z.int().optional() }),
  ]),
);

export const replay = shape<Replay>(
  'Replay',
  z.object({
    original: decision,
    replayed: decision,
    events: z.array(event),
    unknown: z.array(request).describe('What the replay needed to ask, and the record has no answer to.'),
    leftOut: z
      .array(event)
      .describe('The rulings of people that do not fit the replay, and so are not repeated.'),
  }),
);
