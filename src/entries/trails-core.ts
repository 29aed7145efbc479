import { validate } from '../base/validate.js';
import { memoryTrailStore } from '../stores/memory/trail-store.js';
import { createTrails } from '../trails/create-trails.js';
import { type CoreOptions, coreOptionsSchema } from '../trails/options.js';
import type { Trails } from '../trails/trails.js';

export { FormicaryError } from '../base/errors.js';
export type * from '../trails/public-types.js';
export type { CoreOptions as TrailsOptions };

/** Trails for any JavaScript runtime, kept in memory unless a store is given. */
export async function openTrails(options: CoreOptions = {}): Promise<Trails> {
  const {
    store = memoryTrailStore(),
    embedder,
    now,
    onWarning,
    ...settings
  } = validate(coreOptionsSchema, options, 'the options');
  return createTrails({
    store,
    settings,
    now,
    onWarning,
    embedder: embedder === 'lexical' ? undefined : embedder,
  });
}
