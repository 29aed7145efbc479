import { z } from 'zod';
import type { Argument, Bid, FailureDetails, Plan, Result, Review, Vote } from './agent.js';
import { fitsIn } from './depth.js';
import { subtasksSchema } from './task.js';

/** Longer prose is cut rather than refused, since the rest of the reply still counts. */
export const MAX_PROSE = 4000;
const MAX_LIST = 100;
const MAX_CALLS = 10_000;
const MAX_OUTPUT_CHARACTERS = 4_000_000;
const MAX_OUTPUT_LEVELS = 400;
/** The last that a Date can hold. */
const MAX_TIME = 8.64e15;

const share = z.number().min(0).max(1);
const amount = z.number().nonnegative().optional();
export const prose = z.string().overwrite((text) => text.slice(0, MAX_PROSE));
const name = z.string().max(200);
const names = z.array(name).max(MAX_LIST);
const spending = { costUsd: amount, tokens: amount };
const spent = z.object(spending).optional();

const evidence = z.object({
  type: z.enum(['performance', 'resource', 'schema', 'latency', 'historical', 'external']),
  value: share,
  source: prose,
  uncertainty: share.optional(),
});

/** Argument values are dropped here, at the edge, so that no store ever holds one. */
const argumentNames = z
  .record(z.string(), z.unknown())
  .overwrite((args) => Object.fromEntries(Object.keys(args).map((key) => [key, null])));

const calls = z
  .array(z.object({ capability: name.min(1), ok: z.boolean(), args: argumentNames.optional() }))
  .max(MAX_CALLS)
  .optional();

/** An output becomes what JSON keeps of it, so that it is the same before and after a restart. */
const output = z
  .unknown()
  .optional()
  .transform((value, context): unknown => {
    try {
      const json = JSON.stringify(value) ?? 'null';
      if (json.length <= MAX_OUTPUT_CHARACTERS) return JSON.parse(json);
      context.addIssue({ code: 'custom', input: 'this large', message: 'Keep it under 4 MB of JSON' });
    } catch {
      context.addIssue({ code: 'custom', input: 'this value', message: 'Give something that JSON can hold' });
    }
    return z.NEVER;
  })
  .refine((value) => fitsIn(MAX_OUTPUT_LEVELS, value), `Nest it at most ${MAX_OUTPUT_LEVELS} levels deep`);

/** What each of an agent's methods must return. */
export const replySchemas = {
  plan: z.object({ subtasks: subtasksSchema.min(1), spent }) satisfies z.ZodType<Plan>,
  bid: z.object({
    confidence: share,
    subtasks: names,
    reasoning: prose.optional(),
    ...spending,
    ms: amount,
    spent,
  }) satisfies z.ZodType<Bid>,
  argue: z.object({
    text: prose,
    evidence: z.array(evidence).max(MAX_LIST).optional(),
    attacks: names.optional(),
    supports: names.optional(),
    spent,
  }) satisfies z.ZodType<Argument>,
  vote: z.object({ for: name.optional(), reason: prose.optional(), spent }) satisfies z.ZodType<Vote>,
  execute: z.object({
    output,
    ...spending,
    calls,
    conversation: prose.optional(),
  }) satisfies z.ZodType<Result>,
  review: z.object({ approved: z.boolean(), reason: prose.optional(), spent }) satisfies z.ZodType<Review>,
};

export type Method = keyof typeof replySchemas;

export const usageSchema = z.object({ ...spending, isEstimate: z.boolean().optional() });

export const failureDetailsSchema = z.object({
  setupFault: z.boolean().optional(),
  fault: z
    .object({
      kind: z.enum(['usage_limit', 'rate_limit', 'unavailable', 'unauthorized']),
      resetsAt: z.number().min(0).max(MAX_TIME).optional().catch(undefined),
    })
    .optional()
    .catch(undefined),
  reachedLimit: z.boolean().optional(),
  isQuestion: z.boolean().optional(),
  ...spending,
  calls,
}) satisfies z.ZodType<FailureDetails>;
