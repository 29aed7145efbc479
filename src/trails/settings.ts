import { z } from 'zod';

const share = (value: number, meaning: string) => z.number().min(0).max(1).default(value).describe(meaning);
const positive = (value: number, meaning: string) => z.number().positive().default(value).describe(meaning);
const amount = (value: number, meaning: string) => z.number().min(0).default(value).describe(meaning);
const count = (value: number, meaning: string) => z.int().min(1).default(value).describe(meaning);
const flag = (value: boolean, meaning: string) => z.boolean().default(value).describe(meaning);

const hintSettings = z.strictObject({
  mode: z
    .enum(['show', 'observe'])
    .default('observe')
    .describe(
      '`observe` learns and scores hints, and shows only pins. If you set `withhold`, the default is `show`.',
    ),
  lessons: flag(true, 'Whether coding agents are told lessons, in either mode.'),
  withhold: share(
    0.1,
    'The share of live hints kept back, to compare tasks with and without. It rises to half while hints look harmful. With 0, hints never turn themselves off.',
  ),
  confidence: share(0.7, 'How likely a step must be to be hinted. Higher gives fewer and surer hints.'),
  maxSteps: count(6, 'The most steps in a hinted route.'),
  timeoutMs: z.int().min(1).max(600_000).optional().describe('After this long, the answer is no hint.'),
});

/** Only a hint that would be shown can be withheld, so to set that share is to ask for hints. */
const hints = z.preprocess(
  (given: z.input<typeof hintSettings>) =>
    given?.withhold === undefined ? given : { ...given, mode: given.mode ?? 'show' },
  hintSettings,
);

const lifecycle = z.strictObject({
  idleMinutes: positive(30, 'After this long without an event, an open task ends by itself.'),
  onIdle: z
    .enum(['accept', 'ignore'])
    .default('accept')
    .describe(
      'Whether an answered task that the user left counts as accepted, by a guess, or teaches nothing.',
    ),
  iterationSimilarity: share(0.6, 'A message this near the open task puts that task again.'),
});

const privacy = z.strictObject({
  storeText: flag(true, "Whether a task's redacted text is stored. Hashes of its words always are."),
  textDays: positive(90, "For how many days a task's text is kept."),
  runDays: z
    .number()
    .positive()
    .optional()
    .describe('After this many days, whole tasks expire, a day at a time.'),
});

const narrowing = z.strictObject({
  enabled: flag(false, 'Whether `trails.narrow` may cut a tool list.'),
  keep: count(20, 'How many tools a narrowed list keeps.'),
  requestsPerTask: count(5, 'The requests over which a narrowed list must pay back its cache miss.'),
  cacheReadPrice: amount(0.1, 'The price of a cached token, as a multiple of the input price.'),
  cacheWritePrice: amount(
    1.25,
    'The price of writing a token to the cache, as a multiple of the input price.',
  ),
});

const halfLifeDays = z.strictObject({
  tool: positive(7, "The days in which a tool's trails fade by half."),
  mcp: positive(7, "The days in which an MCP tool's trails fade by half."),
  skill: positive(7, "The days in which a skill's trails fade by half."),
  agent: positive(7, "The days in which a sub-agent's trails fade by half."),
});

const reward = z.strictObject({
  rate: positive(0.3, 'The pheromone that an accepted task of usual cost lays on each edge of its route.'),
  iterated: share(
    0.3,
    'The quality of a task that needed a correction. An accepted one has 1, and an abandoned one 0.',
  ),
  guessed: share(0.5, 'The weight of an outcome that was only guessed.'),
  costAware: flag(
    true,
    "Whether a deposit is scaled, from 0.5 to 2, by the task's usual tokens over the run's.",
  ),
  baselineTokens: positive(1000, 'The usual tokens of a task that has no median of its own yet.'),
  surprise: amount(0.5, "The extra deposit for each unit of quality above the task's mean."),
});

const published = z.strictObject({
  alpha: amount(1, 'The exponent α of the pheromone τ.'),
  beta: amount(2, "The exponent β of the description's relevance η."),
  policy: z
    .enum(['thompson', 'q0', 'ucb', 'epsilon'])
    .default('thompson')
    .describe("How θ comes from an edge's successes and failures, and when advice explores."),
  q0: share(0.7, 'Under `thompson` and `q0`, the chance that advice is ranked and not sampled.'),
  ucbC: amount(1.4, 'Under `ucb`, the weight of the bonus for an edge that was little tried.'),
  epsilon: share(0.2, 'Under `epsilon`, the least chance of exploring. It rises as tasks fail.'),
  explorationBudget: share(0.3, 'The highest chance that advice is sampled and not ranked.'),
});

/** After a change to a setting that affects learning, the stored runs are folded again. */
export const settingsSchema = z.strictObject({
  seed: z.int().default(1).describe('Decides which hints are withheld, and when advice explores.'),
  ranking: z
    .enum(['learned', 'published'])
    .default('learned')
    .describe('`published` scores one global graph by θ · τ^α · η^β, which cannot tell tasks apart.'),
  combine: z
    .enum(['product', 'sum'])
    .default('product')
    .describe("`sum` adds a score's factors, under their starting exponents. It is for comparison."),
  context: flag(
    true,
    'Whether similar tasks have a say. Without them, the global graph and descriptions are left.',
  ),
  maxContexts: count(
    10_000,
    'The most distinct tasks held in memory. Past it, the faintest fifth is dropped.',
  ),
  learnExponents: flag(true, "Whether accepted tasks adjust the exponents of a score's factors."),
  changeAfter: z
    .int()
    .min(0)
    .default(3)
    .describe(
      'The accepted tasks in a row after which one capability takes the place of another. 0 is never.',
    ),

  decay: flag(true, 'Whether anything fades.'),
  halfLifeDays: halfLifeDays.prefault({}).describe('How fast trails fade, by kind of capability.'),
  floor: z
    .number()
    .positive()
    .max(1)
    .default(0.05)
    .describe('The least pheromone on an edge. The most is 1.'),
  reward: reward
    .prefault({})
    .describe('A task deposits rate · quality · efficiency along the calls that worked.'),
  published: published.prefault({}).describe('The constants of `ranking: published`.'),

  hints: hints.prefault({}).describe('When a hint is given.'),
  pinSimilarity: share(
    0.55,
    'A pin applies to a task that has this share of its words, or is this near in meaning.',
  ),
  lifecycle: lifecycle.prefault({}).describe('How a task ends when nobody gives a verdict.'),
  narrowing: narrowing.prefault({}).describe('Cutting a long tool list down to what a task needs.'),
  privacy: privacy.prefault({}).describe('What is stored of a task, and for how long.'),
});

export type Settings = z.output<typeof settingsSchema>;
export type SettingsInput = z.input<typeof settingsSchema>;
