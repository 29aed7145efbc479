import { z } from 'zod';

const share = (value: number) => z.number().min(0).max(1).default(value);
const positive = (value: number) => z.number().positive().default(value);
const amount = (value: number) => z.number().min(0).default(value);
const count = (value: number) => z.int().min(1).default(value);

/** Every number that trails work by. docs/trails-settings.md explains each. */
export const settingsSchema = z.strictObject({
  seed: z.int().default(1),
  ranking: z.enum(['learned', 'published']).default('learned'),
  combine: z.enum(['product', 'sum']).default('product'),
  context: z.boolean().default(true),
  maxContexts: count(10_000),
  learnExponents: z.boolean().default(true),
  changeAfter: z.int().min(0).default(3),

  decay: z.boolean().default(true),
  halfLifeDays: z
    .strictObject({ tool: positive(7), mcp: positive(7), skill: positive(7), agent: positive(7) })
    .prefault({}),
  floor: z.number().positive().max(1).default(0.05),

  reward: z
    .strictObject({
      rate: positive(0.3),
      iterated: share(0.3),
      guessed: share(0.5),
      costAware: z.boolean().default(true),
      baselineTokens: positive(1000),
      surprise: amount(0.5),
    })
    .prefault({}),

  published: z
    .strictObject({
      alpha: amount(1),
      beta: amount(2),
      policy: z.enum(['thompson', 'q0', 'ucb', 'epsilon']).default('thompson'),
      q0: share(0.7),
      ucbC: amount(1.4),
      epsilon: share(0.2),
      explorationBudget: share(0.3),
    })
    .prefault({}),

  hints: z
    .strictObject({
      mode: z.enum(['show', 'observe']).default('show'),
      withhold: share(0.1),
      confidence: share(0.7),
      maxSteps: count(6),
      timeoutMs: z.int().min(1).max(600_000).optional(),
    })
    .prefault({}),
  pinSimilarity: share(0.55),

  lifecycle: z
    .strictObject({
      idleMinutes: positive(30),
      onIdle: z.enum(['accept', 'ignore']).default('accept'),
      iterationSimilarity: share(0.6),
      readWording: z.boolean().default(true),
    })
    .prefault({}),

  narrowing: z
    .strictObject({
      enabled: z.boolean().default(false),
      keep: count(20),
      requestsPerTask: count(5),
      cacheReadPrice: amount(0.1),
      cacheWritePrice: amount(1.25),
    })
    .prefault({}),

  privacy: z
    .strictObject({
      storeText: z.boolean().default(true),
      textDays: positive(90),
      runDays: z.number().positive().optional(),
    })
    .prefault({}),
});

export type Settings = z.output<typeof settingsSchema>;
export type SettingsInput = z.input<typeof settingsSchema>;
