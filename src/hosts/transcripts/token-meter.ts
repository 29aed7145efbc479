import { statSync } from 'node:fs';
import { readTranscript } from './read-transcript.js';

/** How far back the first reading of a transcript looks. */
const MAX_BYTES = 4_000_000;

/**
 * Hooks are told nothing of cost, so it is read from the end of the session's transcript. The meter gives the
 * tokens spent since the later of the last prompt and its own last reading, or undefined if it cannot tell.
 */
export function tokenMeter(): (file: string) => Promise<number | undefined> {
  const readUpTo = new Map<string, number>();

  return async (file) => {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) return undefined;

    const known = readUpTo.get(file) ?? 0;
    const start = Math.max(known, stats.size - MAX_BYTES);
    readUpTo.set(file, stats.size);

    const usage = new Map<string, number>();
    let isWhole = start === known;

    for await (const event of readTranscript(file, { start })) {
      if (event.kind === 'usage') usage.set(event.id, event.tokens);
      if (event.kind === 'prompt') {
        usage.clear();
        isWhole = true;
      }
    }
    return isWhole ? totalOf(usage) : undefined;
  };
}

/** Undefined where no usage was recorded. */
export function totalOf(usage: ReadonlyMap<string, number>): number | undefined {
  return [...usage.values()].reduce((sum, tokens) => sum + tokens, 0) || undefined;
}
