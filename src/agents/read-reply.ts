import type { z } from 'zod';

/** A reply ends with its JSON, so only this much of the end is searched. */
const MAX_CHARACTERS = 100_000;
/** Bounds the search in a text full of braces that never close. */
const MAX_MISSES = 200;

/**
 * The last JSON object in `text` that fits `schema`, whether bare, in prose or in a code fence.
 * An object inside another does not count: it is being quoted, not said.
 */
export function readReply<Schema extends z.ZodType>(
  text: string,
  schema: Schema,
): z.output<Schema> | undefined {
  return objectsIn(text.slice(-MAX_CHARACTERS))
    .map((object) => schema.safeParse(object))
    .findLast((result) => result.success)?.data;
}

function objectsIn(text: string): unknown[] {
  const objects: unknown[] = [];
  const opening = /\{\s*"/g;
  let misses = 0;

  for (let found = opening.exec(text); found; found = opening.exec(text)) {
    const end = endOfObject(text, found.index);
    if (end === undefined) {
      if (++misses > MAX_MISSES) return [];
      continue;
    }

    opening.lastIndex = end;
    try {
      // A model writes null for what it means to leave out.
      objects.push(JSON.parse(text.slice(found.index, end), (_, value) => value ?? undefined));
    } catch {
      // Braces in prose or code.
    }
  }
  return objects;
}

function endOfObject(text: string, start: number): number | undefined {
  let depth = 0;

  for (const token of text.slice(start).matchAll(/"(?:[^"\\\n]|\\.)*"|[{}]/g)) {
    if (token[0] === '{') depth++;
    if (token[0] === '}' && --depth === 0) return start + token.index + 1;
  }
  return undefined;
}
