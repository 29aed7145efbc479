import { termsOf } from '../base/similarity.js';
import { declaredNames } from './catalogue.js';
import { type Draw, type StoredCall, type StoredRun, streams } from './facts.js';
import { isId, type RegisteredCapability, type Run } from './inputs.js';
import { unusedOf } from './runs.js';
import { cleaned, type Scope } from './scope.js';
import type { Entry } from './store.js';

export function runEntry(scope: Scope, run: StoredRun, origin: { user?: string; dated?: boolean }): Entry {
  const { user, dated } = origin;
  const fact = { type: 'run', run, dated: dated || undefined } as const;
  return { stream: streams.runs(scope.name), key: run.id, task: run.id, user, at: run.at, fact };
}

async function isRecorded({ name, around }: Scope, id: string): Promise<boolean> {
  return (await around.store.read({ stream: streams.runs(name), task: id })).length > 0;
}

async function drawOf({ name, around }: Scope, id: string): Promise<Draw | undefined> {
  const [hinted] = await around.store.read({ stream: streams.hints(name), task: id });
  return hinted?.fact.type === 'hint' ? hinted.fact.draw : undefined;
}

/** The entries for those of `runs` that are new, and how many runs that is. */
export async function entriesOfRuns(
  scope: Scope,
  runs: readonly Run[],
): Promise<{ entries: Entry[]; count: number }> {
  const capabilities = await scope.capabilities();
  const entries: Entry[] = [];
  const seen = new Set<string>();

  for (const run of runs) {
    const { id, user, at = scope.around.now() } = run;
    if (seen.has(id) || (await isRecorded(scope, id))) continue;
    seen.add(id);

    const text = cleaned(run.task);
    const stored = { ...storedRun(run, text, at, capabilities), draw: await drawOf(scope, id) };
    entries.push(runEntry(scope, stored, { user, dated: run.at !== undefined }));
    entries.push(...(await scope.textEntries(text, { task: id, user, at })));
  }
  return { entries, count: seen.size };
}

function storedRun(
  run: Run,
  text: string,
  at: number,
  known: ReadonlyMap<string, RegisteredCapability>,
): StoredRun {
  const calls = run.calls
    .filter(({ capability }) => isId(capability))
    .map(
      ({ capability, ok, args }): StoredCall => ({
        capability,
        ok,
        args: declaredNames(known.get(capability), args),
      }),
    );
  const { id, outcome, tokens, guessed, loaded = [] } = run;

  return {
    id,
    at,
    terms: termsOf(text),
    calls,
    unused: unusedOf(loaded, calls),
    outcome,
    basis: guessed ? 'guess' : 'verdict',
    tokens,
  };
}
