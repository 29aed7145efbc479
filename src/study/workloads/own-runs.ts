import { createHmac, randomBytes } from 'node:crypto';
import { entryIn } from '../../base/collections.js';
import { kindOfTerm, stemOf, TERM_KINDS, termsOf, wordsOf } from '../../base/similarity.js';
import { DAY_MS } from '../../base/time.js';
import type { Trails } from '../../trails/trails.js';
import type { Workload, WorkloadRun } from './workload.js';

const LETTERS = 'bcfhjklmnpqrtvwz';

/** The resolved tasks whose text is still stored. One day's tasks are a group. */
export async function ownRuns(trails: Trails, scope?: string): Promise<Workload> {
  const logged = await trails.log({ scope, limit: Number.MAX_SAFE_INTEGER });

  const runs = logged.reverse().flatMap(({ task, calls, outcome, tokens, at }): WorkloadRun[] => {
    if (task === undefined || outcome === 'open') return [];
    return [{ task, calls, outcome, tokens, at, group: String(Math.floor(at / DAY_MS)) }];
  });
  return { catalogue: await trails.catalogue({ scope }), runs };
}

/**
 * Swaps every word but the commonest for a made-up one, under a key that is thrown away. Ids and groups become
 * numbers, time starts at zero, and schemas and arguments are dropped. Which texts share words is kept.
 */
export function anonymised({ catalogue, runs }: Workload): Workload {
  const key = randomBytes(32);
  const disguise = (text: string) =>
    wordsOf(text)
      .map((word) => standInFor(word, key))
      .join(' ');
  const idOf = numbering('c');
  const groupOf = numbering('g');
  const start = runs[0]?.at ?? 0;

  return {
    catalogue: catalogue.map(({ id, kind, description }) => {
      return { id: idOf(id), kind, description: disguise(`${id} ${description}`) };
    }),
    runs: runs.map(({ task, calls, outcome, tokens, group = '', at = start }) => ({
      task: disguise(task),
      calls: calls.map(({ capability, ok }) => ({ capability: idOf(capability), ok })),
      outcome,
      tokens,
      group: groupOf(group),
      at: Math.round(at - start),
    })),
  };
}

function standInFor(word: string, key: Buffer): string {
  if (kindOfTerm(termsOf(word)[0] ?? 0) === TERM_KINDS.filler) return word;

  const digest = createHmac('sha256', key).update(stemOf(word)).digest();
  return Array.from(digest.subarray(0, 7), (byte) => LETTERS[byte % LETTERS.length]).join('');
}

function numbering(prefix: string): (name: string) => string {
  const names = new Map<string, string>();
  return (name) => entryIn(names, name, () => `${prefix}${names.size + 1}`);
}
