import type { z } from 'zod';

/** A reply ends with its JSON, so only this much of the end is searched. */
const MAX_CHARACTERS = 100_000;
/** Bounds the search in a text full of braces that never close. */
const MAX_MISSES = 200;

/**
 * The last JSON object in `text`, whether bare, in prose or in a code fence, if it fits `schema`.
 * An earlier one, or one inside another, never counts: it may be quoted from the work under review.
 */
export function readReply<Schema extends z.ZodType>(
  text: string,
  schema: Schema,
): z.output<Schema> | undefined {
  try {
    // A model writes null for what it means to leave out.
    return schema.parse(
      JSON.parse(lastObjectIn(text.slice(-MAX_CHARACTERS)), (_, value) => value ?? undefined),
    );
  } catch {
    return undefined;
  }
}

/** Empty where there is none, or where the last one never closes. */
function lastObjectIn(text: string): string {
  const opening = /\{\s*"/g;
  let last = '';
  let misses = 0;

  for (let found = opening.exec(text); found; found = opening.exec(text)) {
    const end = endOfObject(text, found.index);
    last = end ? text.slice(found.index, end) : '';

    if (end) opening.lastIndex = end;
    else if (++misses > MAX_MISSES) break;
  }
  return last;
}

function endOfObject(text: string, start: number): number | undefined {
  let depth = 0;

  for (const token of text.slice(start).matchAll(/"(?:[^"\\\n]|\\.)*"|[{}]/g)) {
    if (token[0] === '{') depth++;
    if (token[0] === '}' && --depth === 0) return start + token.index + 1;
  }
  return undefined;
}
