import type { z } from 'zod';

/** A reply ends with its JSON, so only this much of the end is searched. */
const MAX_CHARACTERS = 100_000;
/** The end of JSON that is about to give a value: `"key":`, an open list, or an item and its comma. */
const BEFORE_VALUE = /("\s*:|\[|["}\]]\s*,)$/;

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

/** Empty where there is none, or where the last one never closes. It reads the text once. */
function lastObjectIn(text: string): string {
  const opening = /\{\s*"/g;
  const token = /"(?:[^"\\\n]|\\.)*"?|[{}]/g;
  const unclosed: number[] = [];
  let last = { start: 0, end: 0 };
  let at = 0;

  for (;;) {
    // Between objects is prose, whose quotes and braces mean nothing.
    const found = findFrom(at, unclosed.length > 0 ? token : opening, text);
    if (!found) break;

    const isOpening = found[0].startsWith('{');
    at = found.index + (isOpening ? 1 : found[0].length);

    if (isOpening) unclosed.push(found.index);
    if (found[0] === '}') last = { start: unclosed.pop() ?? 0, end: at };
  }

  const isInsideAnother = unclosed.length > 0 && BEFORE_VALUE.test(text.slice(0, last.start).trimEnd());
  const isFollowedByAnother = findFrom(last.end, opening, text) !== null;
  return isInsideAnother || isFollowedByAnother ? '' : text.slice(last.start, last.end);
}

function findFrom(index: number, pattern: RegExp, text: string): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}
