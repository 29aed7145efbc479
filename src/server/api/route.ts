import { z } from 'zod';
import type { Role } from '../../stores/tokens/store.js';

export const API_PATH = '/api/v1';

export interface Route {
  method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  /** Under `API_PATH`. Each `{name}` is a field of the input. */
  path: string;
  /** The least role that may call it. */
  role: Role;
  summary: string;
  /** The fields that the path leaves over go in the JSON body of a POST or PUT, and otherwise in the query. */
  input: z.ZodObject;
  output: z.ZodType;
  /** `text` is a file, and `events` is a stream of `output`. Left out, the answer is JSON. */
  answer?: 'text' | 'events';
}

export const nothing = z.strictObject({});
export const time = z.number().describe('Milliseconds since 1970.');
export const texts = z.array(z.string());

/** A named shape in the OpenAPI document. The compiler holds it to the type that it describes. */
export function shape<Value>(title: string, schema: z.ZodType<Value>): z.ZodType<Value> {
  return schema.meta({ title });
}

export function pathFields({ path }: Route): string[] {
  return [...path.matchAll(/\{(\w+)\}/g)].map(([, name = '']) => name);
}

export function hasBody({ method }: Route): boolean {
  return method === 'POST' || method === 'PUT';
}
