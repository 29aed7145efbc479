import { z } from 'zod';

export const CAPABILITY_KINDS = ['tool', 'mcp', 'skill', 'agent'] as const;
export const OUTCOMES = ['accepted', 'iterated', 'abandoned'] as const;
export const PIN_MODES = ['preferred', 'enforce', 'sequence'] as const;

const MAX_CALLS = 10_000;

export const idSchema = z
  .string()
  .min(1)
  .max(500)
  .regex(/^\P{Cc}*$/u, 'Leave out line breaks and control characters');

/** Models invent tool names, and one that could be no id is not worth keeping. */
export function isId(name: string): boolean {
  return idSchema.safeParse(name).success;
}

export const tokensSchema = z.number().min(0).optional();

/** Milliseconds since 1970, within the range of a `Date`. */
export const timeSchema = z.number().min(0).max(8.64e15);

export const scopedSchema = z.object({
  /** A tenant. Scopes share nothing that was learned. */
  scope: idSchema.optional(),
});

export const capabilitySchema = z.object({
  id: idSchema,
  kind: z.enum(CAPABILITY_KINDS).default('tool'),
  description: z.string().default(''),
  /** A JSON Schema. Only argument names that it declares are ever stored or hinted. */
  inputSchema: z.record(z.string(), z.unknown()).optional(),
  /** Such a capability is hinted only when the task asks for it. Left out, it is guessed from the id. */
  destructive: z.boolean().optional(),
});

export const callSchema = z.object({
  capability: z.string(),
  /** Whether the call itself worked. A red test run or an empty search is a call that worked. */
  ok: z.boolean(),
  /** Only the names are kept. */
  args: z.unknown().optional(),
});

export const runSchema = scopedSchema.extend({
  id: idSchema,
  task: z.string(),
  calls: z.array(callSchema).max(MAX_CALLS),
  outcome: z.enum(OUTCOMES),
  tokens: tokensSchema,
  /** Capabilities whose definitions were fetched for this task. One that was never called counts as a failure. */
  loaded: z.array(z.string()).optional(),
  /** The outcome is a guess, so it weighs less and a later verdict replaces it. */
  guessed: z.boolean().optional(),
  /** Whose task it was, so that it can be forgotten. */
  user: idSchema.optional(),
  /** When it ended, in milliseconds since 1970. Now by default. */
  at: timeSchema.optional(),
});

export const questionSchema = scopedSchema.extend({
  task: z.string(),
  /** The calls that have worked so far, in order. */
  soFar: z.array(z.string()).readonly().optional(),
  /** The ids present now. By default, all that are registered and not retired. */
  available: z.array(z.string()).readonly().optional(),
});

export const hintRequestSchema = questionSchema.extend({ id: idSchema, user: idSchema.optional() });

/** Strict, because a misspelt `scope` would mix tenants, and a misspelt `user` could never be forgotten. */
export const conversationKeySchema = z.strictObject({
  ...scopedSchema.shape,
  id: idSchema,
  user: idSchema.optional(),
});

export const promptSchema = questionSchema.pick({ available: true }).extend({
  text: z.string(),
  /** The caller's own name for this message. A repeated key changes nothing and gets the first answer again. */
  key: idSchema.optional(),
});

/** Strict, because a misspelt `taskId` would put the verdict on another task. */
export const verdictSchema = z.strictObject({
  ...scopedSchema.shape,
  /** By default, the scope's latest task. */
  taskId: idSchema.optional(),
  outcome: z.enum(OUTCOMES),
});

export const narrowingRequestSchema = questionSchema.pick({ scope: true, task: true }).extend({
  /** The standing tool list, in order, with the size of each definition. */
  tools: z.array(z.object({ id: z.string(), tokens: z.number().min(0) })).readonly(),
  /** Ids that must stay, such as those already called in this conversation. */
  keep: z.array(z.string()).readonly().optional(),
  /** Tokens of system prompt and history behind the list, whose cache entry a changed list loses. */
  cachedTokens: tokensSchema,
});

export const pinSchema = scopedSchema.extend({
  /** A pin of the same name is replaced. */
  name: idSchema,
  mode: z.enum(PIN_MODES).default('preferred'),
  capabilities: z.array(idSchema).min(1).max(20),
  /** The pin applies to tasks near this text. */
  whenToUse: z.string().trim().min(1).max(2000),
});

/** Strict, because a misspelt key must not widen what is erased. */
export const forgettingSchema = z.union([
  z.strictObject({ ...scopedSchema.shape, taskId: idSchema }),
  z.strictObject({ ...scopedSchema.shape, user: idSchema }),
  z.strictObject({ ...scopedSchema.shape, capability: idSchema }),
  z.strictObject({ ...scopedSchema.shape, all: z.literal(true) }),
]);

export const unpinningSchema = scopedSchema.extend({ name: idSchema });
export const logRequestSchema = scopedSchema.extend({ limit: z.int().min(1).default(20) });
export const exportRequestSchema = scopedSchema.extend({ withText: z.boolean().default(false) });
export const importRequestSchema = scopedSchema.extend({ source: z.string().default('the export') });

export type CapabilityKind = (typeof CAPABILITY_KINDS)[number];
export type Outcome = (typeof OUTCOMES)[number];
export type Scoped = z.input<typeof scopedSchema>;
export type Capability = z.input<typeof capabilitySchema>;
export type RegisteredCapability = z.output<typeof capabilitySchema>;
export type Call = z.input<typeof callSchema>;
export type Run = z.input<typeof runSchema>;
export type Question = z.input<typeof questionSchema>;
export type HintRequest = z.input<typeof hintRequestSchema>;
export type ConversationKey = z.input<typeof conversationKeySchema>;
export type Prompt = z.input<typeof promptSchema>;
export type OutcomeReport = z.input<typeof verdictSchema>;
export type NarrowingRequest = z.input<typeof narrowingRequestSchema>;
export type PinRequest = z.input<typeof pinSchema>;
export type Pin = Omit<z.output<typeof pinSchema>, 'scope'>;
export type Forgetting = z.input<typeof forgettingSchema>;
