import { z } from 'zod';
import { validate } from '../base/validate.js';
import { miniLm } from '../embedders/minilm.js';
import { sqliteTrailStore } from '../stores/sqlite/trail-store.js';
import { createTrails } from '../trails/create-trails.js';
import type { Embedder } from '../trails/embedder.js';
import { coreOptionsSchema, ownEmbedderSchema } from '../trails/options.js';
import type { Trails } from '../trails/trails.js';

/** Words alone, MiniLM from the hub, or a model of MiniLM's kind in a folder. */
export const namedEmbedderSchema = z.union([
  z.enum(['lexical', 'minilm']),
  z.strictObject({
    folder: z
      .string()
      .min(1)
      .describe(
        'Holds a BERT-style model: `tokenizer.json`, and `model.onnx` or `onnx/model_quantized.onnx`.',
      ),
  }),
]);

const optionsSchema = coreOptionsSchema
  .extend({
    /** A SQLite file, which several processes may share. Without a path or a store, nothing outlives the process. */
    path: z.string().min(1).optional(),
    /** How long a write waits for another process. */
    busyTimeoutMs: z.int().min(0).optional(),
    embedder: z.union([...namedEmbedderSchema.options, ownEmbedderSchema]).default('lexical'),
  })
  .refine(({ path, store }) => !(path && store), 'Give a path or a store, not both');

export type TrailsOptions = z.input<typeof optionsSchema>;

export async function openTrails(options: TrailsOptions = {}): Promise<Trails> {
  const checked = validate(optionsSchema, options, 'the options');
  const { path = ':memory:', busyTimeoutMs, store, embedder, now, onWarning, ...settings } = checked;

  return createTrails({
    embedder: embedderFor(embedder),
    store: store ?? sqliteTrailStore({ path, busyTimeoutMs }),
    settings,
    now,
    onWarning,
  });
}

function embedderFor(choice: z.output<typeof optionsSchema>['embedder']): Embedder | undefined {
  if (choice === 'lexical') return undefined;
  if (choice === 'minilm') return miniLm();
  return 'embed' in choice ? choice : miniLm(choice.folder);
}
