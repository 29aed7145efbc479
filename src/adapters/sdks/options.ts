import { z } from 'zod';
import { validate } from '../../base/validate.js';
import { idSchema } from '../../trails/inputs.js';
import type { Trails } from '../../trails/trails.js';

/** What every adapter takes. */
export interface AdapterOptions {
  trails: Trails;
  /** Your id for the chat. Without one, this process tells chats apart by their histories. */
  conversation?: string | undefined;
  /** A tenant. Scopes share nothing that was learned. */
  scope?: string | undefined;
  /** Whose tasks these are, so that they can be forgotten. */
  user?: string | undefined;
  /** Whether a result that the SDK did not flag as an error is one. */
  failed?: ((result: { tool: string; output: string }) => boolean) | undefined;
  /** Told of each user message. Keep `taskId` beside the answer, to give it a verdict later. */
  onTurn?: ((turn: { conversation: string; taskId: string; hint: string | undefined }) => void) | undefined;
  /** Told when trails fail. By default, `console.warn`. */
  onWarning?: ((message: string) => void) | undefined;
  /** How long trails may hold up a model call. 5,000 by default. */
  timeoutMs?: number | undefined;
}

const callback = z.custom((value) => typeof value === 'function', 'Give a function').optional();

/** Strict, because a misspelt `scope` would mix tenants without a sign. */
const optionsSchema = z.strictObject({
  trails: z.custom((value) => 'conversation' in Object(value), 'Give the result of `await openTrails()`'),
  conversation: idSchema.optional(),
  scope: idSchema.optional(),
  user: idSchema.optional(),
  failed: callback,
  onTurn: callback,
  onWarning: callback,
  timeoutMs: z
    .number()
    .positive()
    .max(2 ** 31 - 1)
    .optional(),
});

export function checkOptions(options: AdapterOptions): void {
  validate(optionsSchema, options, 'the options');
}
