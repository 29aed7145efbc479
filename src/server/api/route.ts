import { z } from 'zod';
import type { Role } from '../../stores/tokens/store.js';

export interface Route {
  method: 'GET' | 'POST' | 'DELETE';
  /** Under `API_PATH`. Each `{name}` is a field of the input. */
  path: string;
  /** The least role that may call it. */
  role: Role;
  summary: string;
  /** What a caller must know beyond the summary and the fields. */
  details?: string;
  /** The fields that the path leaves over go in the JSON body of a POST, and otherwise in the query. */
  input: z.ZodObject;
  output: z.ZodType;
  /** A `file` is text to save, and `events` is a stream of `output`. Left out, the answer is JSON. */
  answer?: 'file' | 'events';
}

export const nothing = z.strictObject({});
export const time = z.number().describe('Milliseconds since 1970.');
export const texts = z.array(z.string());

/** A named shape in the OpenAPI document. The compiler holds it to the type that it describes. */
export function shape<Value>(title: string, schema: z.ZodType<Value>): z.ZodType<Value> {
  return schema.meta({ title });
}
