import { z } from 'zod';
import { compareText } from '../../base/collections.js';
import { FormicaryError } from '../../base/errors.js';
import { redact } from '../../base/redaction.js';
import { termsOf } from '../../base/similarity.js';
import { check } from '../../base/validate.js';
import { BASES, streams } from '../facts.js';
import {
  capabilitySchema,
  idSchema,
  OUTCOMES,
  pinSchema,
  type RegisteredCapability,
  timeSchema,
  tokensSchema,
} from '../inputs.js';
import { runEntry } from '../record.js';
import { cleaned, type Scope } from '../scope.js';
import type { Entry } from '../store.js';
import { storedRuns, storedTexts } from './history.js';
import { pinEntry } from './steering.js';

const FORMAT = 1;
const MAX_TERMS = 10_000;

const sharedRunSchema = z
  .strictObject({
    id: idSchema,
    at: timeSchema,
    outcome: z.enum(OUTCOMES),
    basis: z.enum(BASES).default('verdict'),
    tokens: tokensSchema,
    calls: z.array(
      z.strictObject({ capability: idSchema, ok: z.boolean(), args: z.array(z.string()).optional() }),
    ),
    unused: z.array(idSchema).optional(),
    task: z.string().optional(),
    /** In base 36, with spaces between. */
    terms: z
      .string()
      .max(7 * MAX_TERMS)
      .regex(/^[\da-z ]*$/, 'Leave the terms as they were exported')
      .optional(),
  })
  .refine(
    ({ task, terms }) => task !== undefined || terms !== undefined,
    'Give the run its task or its terms',
  );

const lineSchema = z.strictObject({
  formicaryTrails: z.int().optional(),
  capability: capabilitySchema.optional(),
  pin: pinSchema.omit({ scope: true }).optional(),
  run: sharedRunSchema.optional(),
});

type Line = z.output<typeof lineSchema>;

export interface Imported {
  runs: number;
  /** Runs that were already here. */
  known: number;
  capabilities: number;
  pins: number;
}

/** One JSON value a line, in a stable order, so that a diff shows what was learned. No user's name goes out. */
export async function exportTrails(scope: Scope, withText: boolean): Promise<string> {
  const runs = await storedRuns(scope);
  const pins = await scope.pins();
  const texts = withText ? await storedTexts(scope) : undefined;
  const capabilities = [...(await scope.capabilities()).values()];

  const lines: Line[] = [
    { formicaryTrails: FORMAT },
    ...capabilities
      .sort((a, b) => compareText(a.id, b.id))
      .map((capability) => ({ capability: withoutSecrets(capability) })),
    ...pins.sort((a, b) => compareText(a.name, b.name)).map((pin) => ({ pin })),
    ...runs.map(({ id, at, outcome, basis, tokens, calls, unused, terms }) => {
      const hashed = terms.map((term) => term.toString(36)).join(' ');
      return { run: { id, at, outcome, basis, tokens, task: texts?.get(id), calls, unused, terms: hashed } };
    }),
  ];
  return lines.map((line) => `${JSON.stringify(line)}\n`).join('');
}

/** A server may put its address, password and all, in a description or a default. */
function withoutSecrets({ id, ...definition }: RegisteredCapability): RegisteredCapability {
  const text = JSON.stringify(definition, (_, value) => (typeof value === 'string' ? redact(value) : value));
  return { id, ...JSON.parse(text) };
}

/** The ids of the runs in an export. */
export function runIdsIn(text: string, source: string): string[] {
  return parse(text, source).flatMap(({ run }) => run?.id ?? []);
}

export function isTrailsExport(text: string): boolean {
  return /^\s*\{\s*"formicaryTrails"/m.test(text);
}

/** A union: nothing that is here changes. The whole text is checked before any of it is stored. */
export async function importTrails(scope: Scope, text: string, source: string): Promise<Imported> {
  const { name, around } = scope;
  const lines = parse(text, source);
  const shared = lines.flatMap(({ run }) => run ?? []);

  const runs = missing(
    shared,
    ({ id }) => id,
    (await storedRuns(scope)).map(({ id }) => id),
  );
  const pins = missing(
    lines.flatMap(({ pin }) => pin ?? []),
    (pin) => pin.name,
    (await scope.pins()).map((pin) => pin.name),
  );
  const capabilities = missing(
    lines.flatMap(({ capability }) => capability ?? []),
    ({ id }) => id,
    await scope.everRegistered(),
  );

  const append: Entry[] = [
    ...capabilities.map((capability): Entry => {
      return { stream: streams.catalogue(name), at: around.now(), fact: { type: 'registered', capability } };
    }),
    ...pins.map((pin) => pinEntry(scope, pin)),
  ];
  for (const run of runs) append.push(...(await entriesOf(scope, run)));

  // Runs that are already folded were trained against a smaller catalogue.
  if (append.length)
    append.push({ stream: streams.runs(name), at: around.now(), fact: { type: 'rewritten' } });
  await around.store.write({ append });

  return {
    runs: runs.length,
    known: shared.length - runs.length,
    capabilities: capabilities.length,
    pins: pins.length,
  };
}

function missing<Item>(
  items: readonly Item[],
  keyOf: (item: Item) => string,
  present: Iterable<string>,
): Item[] {
  const seen = new Set(present);
  return items.filter((item) => !seen.has(keyOf(item)) && seen.add(keyOf(item)));
}

async function entriesOf(scope: Scope, { task, terms, ...run }: NonNullable<Line['run']>): Promise<Entry[]> {
  const text = task === undefined ? undefined : cleaned(task);
  const hashes = terms?.match(/\w+/g)?.map((term) => Number.parseInt(term, 36));
  const entry = runEntry(
    scope,
    { ...run, terms: hashes ? [...new Set(hashes)] : termsOf(text ?? '') },
    { dated: true },
  );

  return [entry, ...(text === undefined ? [] : await scope.textEntries(text, { task: run.id, at: run.at }))];
}

function parse(text: string, source: string): Line[] {
  const refuse = (index: number, cause: string, remedy: string) =>
    new FormicaryError('invalid_export', `${source}:${index + 1}: ${cause}`, remedy, { line: index + 1 });
  if (!isTrailsExport(text))
    throw refuse(0, 'this is not a trails export.', 'Make one with "formicary trails export".');

  return text.split(/\r\n?|\n/).flatMap((raw, index) => {
    const line = raw.trim();
    if (line === '' || line.startsWith('#')) return [];

    let value: unknown;
    try {
      value = JSON.parse(line);
    } catch {
      throw refuse(
        index,
        'the line is not JSON.',
        'Mend or remove it. After a merge conflict, keep both sides.',
      );
    }

    const result = check(lineSchema, value, 'the line');
    if (!result.ok) throw refuse(index, result.problem.cause, result.problem.remedy);

    const format = result.value.formicaryTrails ?? FORMAT;
    if (format > FORMAT)
      throw refuse(index, `its format is ${format}, and this release reads ${FORMAT}.`, 'Upgrade Formicary.');
    return [result.value];
  });
}
