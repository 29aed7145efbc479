import { z } from 'zod';
import type { Embedder } from './embedder.js';
import { settingsSchema } from './settings.js';
import type { TrailStore } from './store.js';

const hasMethod = (name: string) => (value: unknown) => typeof Object(value)[name] === 'function';

export const ownEmbedderSchema = z.custom<Embedder>(
  (value) => hasMethod('embed')(value) && typeof Object(value).id === 'string',
  'Give "lexical", or an object with an id and an embed function',
);

export const coreOptionsSchema = settingsSchema.extend({
  /** Closed with the trails. */
  store: z.custom<TrailStore>(hasMethod('write'), 'Give a TrailStore').optional(),
  embedder: z.union([z.literal('lexical'), ownEmbedderSchema]).default('lexical'),
  /** The clock, in milliseconds since 1970. */
  now: z.custom<() => number>((value) => typeof value === 'function', 'Give a function').optional(),
});

export type CoreOptions = z.input<typeof coreOptionsSchema>;
