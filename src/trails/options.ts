import { z } from 'zod';
import type { Embedder } from './embedder.js';
import { settingsSchema } from './settings.js';
import type { TrailStore } from './store.js';

const isFunction = (value: unknown) => typeof value === 'function';
const hasMethod = (name: string) => (value: unknown) => isFunction(Object(value)[name]);

export const ownEmbedderSchema = z.custom<Embedder>(
  (value) => hasMethod('embed')(value) && typeof Object(value).id === 'string',
  'Give "lexical", or an object with an id and an embed function',
);

export const coreOptionsSchema = settingsSchema.extend({
  /** Closed with the trails. */
  store: z.custom<TrailStore>(hasMethod('write'), 'Give a TrailStore').optional(),
  embedder: z.union([z.literal('lexical'), ownEmbedderSchema]).default('lexical'),
  /** The clock, in milliseconds since 1970. */
  now: z.custom<() => number>(isFunction, 'Give a function').optional(),
  /** Told when hints have turned themselves off. By default, `console.warn`. */
  onWarning: z.custom<(message: string) => void>(isFunction, 'Give a function').optional(),
});

export type CoreOptions = z.input<typeof coreOptionsSchema>;
