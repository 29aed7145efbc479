import { z } from 'zod';
import type { Advice, LiveHint } from '../../trails/answers.js';
import type { Explanation } from '../../trails/control/explain.js';
import type { Graph } from '../../trails/control/graph.js';
import type { LoggedTask } from '../../trails/control/history.js';
import type { HintGroup, Report } from '../../trails/control/report.js';
import { CAPABILITY_KINDS, OUTCOMES, type Pin, pinSchema } from '../../trails/inputs.js';
import { shape, texts, time } from './route.js';

/** A key that JSON leaves out where its value is undefined, which the type keeps. */
function maybe<Value>(schema: z.ZodType<Value>): z.ZodType<Value | undefined> {
  return schema.optional();
}

const count = z.int();
const hintStatus = z.enum(['shown', 'silent', 'withheld', 'observed', 'paused']);
const likely = z.object({ id: z.string(), probability: z.number() });

const pin = shape<Pin>('Pin', z.object(pinSchema.omit({ scope: true }).shape));

const advice = shape<Advice>(
  'Advice',
  z.object({ next: z.array(likely), route: texts, avoid: texts, hint: maybe(z.string()) }),
);

export const liveHint = shape<LiveHint>(
  'Hint',
  z.object({ status: hintStatus, hint: maybe(z.string()), route: texts }),
);

export const graph = shape<Graph>(
  'Graph',
  z.object({
    nodes: z.array(z.object({ id: z.string(), kind: maybe(z.enum(CAPABILITY_KINDS)) })),
    edges: z.array(
      z.object({
        from: z.string().nullable().describe('Null at the start of a task.'),
        to: z.string().nullable().describe('Null at its end.'),
        pheromone: z.number(),
        successes: z.number(),
        failures: z.number(),
      }),
    ),
    pins: z.array(pin),
    runs: count,
  }),
);

export const explanation = shape<Explanation>(
  'Explanation',
  z.object({
    advice,
    steps: z.array(z.object({ id: z.string(), confidence: z.number(), tasks: z.number() })),
    stop: z.union([
      z.object({ reason: z.enum(['end', 'pinned', 'longest']) }),
      z.object({
        reason: z.enum(['unsure', 'no-evidence', 'failing', 'destructive']),
        id: z.string(),
        confidence: z.number(),
      }),
    ]),
    threshold: z.number(),
    pin: maybe(pin),
    candidates: z.array(
      likely.extend({ factors: z.array(z.object({ signal: z.string(), factor: z.number() })) }),
    ),
    similar: z.array(z.object({ similarity: z.number(), route: texts, runs: z.number(), at: time })),
    failing: z.array(z.object({ id: z.string(), failures: z.number(), broke: z.boolean() })),
    replaced: z.array(z.object({ id: z.string(), by: z.string() })),
  }),
);

export const loggedTask = shape<LoggedTask>(
  'LoggedTask',
  z.object({
    id: z.string(),
    at: time,
    user: maybe(z.string()),
    task: maybe(z.string()),
    calls: z.array(z.object({ capability: z.string(), ok: z.boolean() })),
    outcome: z.enum([...OUTCOMES, 'open']),
    basis: maybe(z.string() as z.ZodType<LoggedTask['basis']>),
    tokens: maybe(z.number()),
    hint: maybe(z.object({ status: hintStatus, route: texts, pinned: z.boolean() })),
  }),
);

const estimate = maybe(z.object({ value: z.number(), low: z.number(), high: z.number() }));

const hintGroup = shape<HintGroup>(
  'HintGroup',
  z.object({
    tasks: count,
    right: estimate,
    accepted: estimate,
    medianTokens: estimate,
    p95Tokens: maybe(z.number()),
  }),
);

export const report = shape<Report>(
  'TrailsReport',
  z.object({
    paused: z.boolean(),
    mode: z.enum(['show', 'observe']),
    suspension: maybe(z.object({ since: time, measure: z.enum(['success', 'cost']), tasksLeft: count })),
    runs: count,
    outcomes: z.object({ accepted: count, iterated: count, abandoned: count }),
    inferred: count,
    capabilities: z.array(
      z.object({
        id: z.string(),
        calls: count,
        failedCalls: count,
        tasks: count,
        acceptedTasks: count,
        loadedUnused: count,
      }),
    ),
    neverUsed: texts,
    hints: z.object({ shown: hintGroup, withheld: hintGroup, observed: hintGroup, silent: hintGroup }),
  }),
);
