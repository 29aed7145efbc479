import { randomUUID } from 'node:crypto';
import { Message, Part, type Role } from '@a2a-js/sdk';
import { z } from 'zod';
import { timeoutsSchema } from '../../council/policy.js';
import { failureDetailsSchema } from '../../council/replies.js';
import { budgetSchema, subtasksSchema } from '../../council/task.js';

/** Names the council extension in cards and headers, and is its key in a message's metadata. */
export const EXTENSION = 'urn:formicary:a2a:council:v1';

export const OPTIONAL_METHODS = ['bid', 'argue', 'vote', 'review', 'plan', 'listTools'] as const;
export type Method = (typeof OPTIONAL_METHODS)[number] | 'execute';

/** These may take minutes, so they are A2A tasks, which can be followed and cancelled. */
export function isLong(method: Method): boolean {
  return method === 'execute' || method === 'review';
}

/** The extension's `params` in a card. */
export const offerSchema = z.object({
  methods: z.array(z.string()).default([]),
  costUsd: z.number().nonnegative().optional(),
  timeoutsMs: z.object(timeoutsSchema.shape).optional(),
});

// Unknown keys pass, so that an agent keeps working with a newer council.
const subtask = z.looseObject(subtasksSchema.element.shape);
const task = z.looseObject({
  id: z.string(),
  kind: z.string().default('task'),
  description: z.string(),
  subtasks: z.array(subtask),
  budget: z.looseObject(budgetSchema.shape).optional(),
});
const positions = z.array(z.looseObject({ agent: z.string(), text: z.string() }));
const work = { task, subtask, attempt: z.int().positive(), inputs: z.record(z.string(), z.unknown()) };

const requestSchemas = {
  listTools: {},
  bid: { task },
  plan: { task, capabilities: z.array(z.string()) },
  argue: { task, subtask, positions },
  vote: { task, subtask, positions },
  review: work,
  execute: {
    ...work,
    hint: z.string().optional(),
    feedback: z.array(z.string()),
    idempotencyKey: z.string().min(1),
  },
} satisfies Record<Method, z.ZodRawShape>;

const methodSchema = z.object({ method: z.enum([...OPTIONAL_METHODS, 'execute']) });

/** What a caller puts in its message's metadata. The method decides the shape of the request. */
export function callSchemaFor(payload: unknown) {
  const method = methodSchema.safeParse(payload).data?.method ?? 'listTools';
  return methodSchema.extend({ request: z.looseObject(requestSchemas[method]).prefault({} as never) });
}

/** What an agent puts in the metadata of its answer, or of its task's last status message. */
export const answerSchema = z.object({
  reply: z.unknown().optional(),
  failure: failureDetailsSchema.optional(),
});

/** What an agent may put in the metadata of a working task's status message. */
export const progressSchema = z.object({
  usage: failureDetailsSchema
    .pick({ costUsd: true, tokens: true })
    .extend({ isEstimate: z.boolean().optional() }),
});

export type Answer = z.output<typeof answerSchema>;

export function newMessage(role: Role, text: string, payload?: object, ids: object = {}): Message {
  return Message.fromJSON({
    messageId: randomUUID(),
    role,
    parts: [{ text }],
    ...(payload && { extensions: [EXTENSION], metadata: { [EXTENSION]: payload } }),
    ...ids,
  });
}

export function partsOf(output: unknown): Part[] {
  if (output === undefined || output === null) return [];
  return [Part.fromJSON(typeof output === 'string' ? { text: output } : { data: output })];
}

/** Texts alone are joined, one part is itself, and a mixture is a list. A file keeps its A2A form. */
export function outputOf(parts: readonly Part[]): unknown {
  const values = parts.map((part) => {
    const { content } = part;
    return content?.$case === 'text' || content?.$case === 'data' ? content.value : Part.toJSON(part);
  });

  if (values.length <= 1) return values[0] ?? null;
  return values.every((value) => typeof value === 'string') ? values.join('') : values;
}

export function textOf(parts: readonly Part[] = []): string {
  const output = outputOf(parts) ?? '';
  return typeof output === 'string' ? output : JSON.stringify(output);
}
