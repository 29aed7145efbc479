import { z } from 'zod';
import type { Reputation } from '../../council/ledger/ledger.js';
import { shape, texts, time } from './route.js';

export const reputation = shape<Reputation>(
  'Reputation',
  z.object({
    agent: z.string(),
    capability: z.string().optional().describe('Missing in the view over all capabilities.'),
    score: z.number(),
    attempts: z.number(),
    successes: z.number(),
    vindicatedDissents: z.number(),
    meanCostUsd: z.number().optional(),
    calibration: z.number().optional(),
    overconfidence: z.number().optional(),
    brier: z.number().optional(),
    expectedCalibrationError: z.number().optional(),
    calibrationCurve: z.array(z.object({ count: z.number(), confidence: z.number(), quality: z.number() })),
    restsUntil: time
      .optional()
      .describe('Its provider refused it. Until then it leads only where nobody else can.'),
  }),
);

const health = z.object({
  status: z.enum(['up', 'down', 'unknown']),
  detail: z.string().optional().describe('Why it is down.'),
  at: time.optional().describe('When its card was read, or it last took a turn.'),
});

export const member = z
  .object({
    id: z.string(),
    kind: z
      .enum(['a2a', 'acp', 'command', 'model', 'former'])
      .describe('The settings no longer name a former agent.'),
    skills: texts,
    methods: texts.describe('The turns that it takes, such as bid and review.'),
    health,
    overall: reputation,
    byCapability: z.array(reputation),
  })
  .meta({ title: 'Member' });

export const node = z
  .object({
    id: z.string(),
    self: z.boolean().describe('Whether it gave this answer.'),
    url: z.string(),
    version: z.string(),
    startedAt: time,
    health: z.enum(['up', 'draining', 'down']),
    runningTasks: z.int(),
  })
  .meta({ title: 'Node' });

export type Health = z.output<typeof health>;
export type Member = z.output<typeof member>;
export type ServerNode = z.output<typeof node>;
