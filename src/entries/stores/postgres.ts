import { z } from 'zod';
import { FormicaryError } from '../../base/errors.js';
import { validate } from '../../base/validate.js';
import type { PostgresOptions } from '../../stores/postgres/database.js';
import { postgresTrailStore } from '../../stores/postgres/trail-store.js';
import type { TrailStore } from '../../trails/store.js';

export type { PostgresOptions };

const optionsSchema = z.strictObject({
  url: z.string(),
  tls: z.strictObject({ ca: z.string(), cert: z.string(), key: z.string() }).partial().optional(),
  connections: z.int().positive().optional(),
});

/** For `openTrails({ store })`. It connects on first use, and creates its tables in the schema `formicary`. */
export function postgresStore(options: PostgresOptions): TrailStore {
  const checked = validate(optionsSchema, options, 'the options');
  if (/^postgres(ql)?:\/\//.test(checked.url) && URL.canParse(checked.url))
    return postgresTrailStore(checked);

  // The address may hold a password, so it is not repeated.
  const remedy = 'Give one such as postgres://user:password@host/database.';
  throw new FormicaryError('invalid_input', 'The url is not a PostgreSQL address.', remedy);
}
