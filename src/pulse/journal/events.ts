import { z } from 'zod';
import { FormicaryError } from '../../base/errors.js';
import { jsonIn } from '../../base/json.js';
import { PHASES } from '../settings.js';

export const FORMAT = 1;

const text = z.string();
/** Ids and dates become parts of file names, and anyone with push access can write an event. */
const id = text.regex(/^[A-Z][A-Z\d]*-\d+([-.][A-Z\d]+)*[a-z]?$/);
const time = z.iso.datetime();
const facts = z.partialRecord(
  z.enum(['title', 'status', 'priority', 'outcome', 'epic', 'dependsOn', 'files', 'claim']),
  text,
);

/** `was` is the id that an offline clone chose and someone else took first; `file` still bears it. */
const minted = { id, was: id.optional(), file: text.optional() };

const commit = text.regex(/^[0-9a-f]{7,64}$/);

/** `edit` stands for the lines that change, and `blob` for the file that results. */
const fileChange = z.object({ path: text.regex(/^[^\n\0]+$/), edit: text, blob: text });

const review = z.object({
  branch: text,
  base: commit,
  commit,
  pullRequest: text.optional(),
  change: z.array(fileChange),
});

/** A reader passes over the kinds and fields that it does not know, so adding one needs no new format. */
const changeSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('idea'), ...minted, text, facts: facts.optional(), body: text.optional() }),
  // `body` is the text of the item's file below its title, which `sync` writes.
  z.object({
    kind: z.literal('add'),
    ...minted,
    facts,
    idea: id.optional(),
    note: text.optional(),
    body: text.optional(),
  }),
  // What a source said of its record `key`. Here `body`, like `was` below, is a fingerprint of the text.
  z.object({ kind: z.literal('import'), id, key: text, facts, body: text }),
  z.object({ kind: z.literal('rewrite'), id, title: text.optional(), body: text, was: text }),
  z.object({ kind: z.literal('reserve'), ...minted }),
  z.object({
    kind: z.literal('decide'),
    id,
    verdict: z.enum(['accepted', 'rejected', 'deferred', 'reopened']),
    reason: text,
    item: id.optional(),
    until: z.iso.date().optional(),
  }),
  // `landed` is the newest commit on main that had finished the item, which then finishes it no more.
  // Likewise, `reverted` opens it no more.
  z.object({
    kind: z.literal('set'),
    id,
    facts,
    wasOpen: z.boolean(),
    landed: text.optional(),
    reverted: text.optional(),
    review: review.optional().catch(undefined),
  }),
  z.object({ kind: z.literal('claim'), id, files: z.array(text), place: text, leaseMs: z.number() }),
  z.object({ kind: z.literal('renew'), id, place: text.optional() }),
  z.object({ kind: z.literal('release'), id, force: z.boolean(), place: text.optional() }),
  z.object({
    kind: z.literal('standing'),
    id,
    state: z.enum(['asking', 'stuck', 'paused', 'resumed', 'dropped']),
    text,
  }),
  z.object({ kind: z.literal('sign'), phase: z.enum(PHASES), covers: text, item: id.optional() }),
  z.object({
    kind: z.literal('handoff'),
    phase: z.enum(PHASES),
    item: id.optional(),
    note: text.optional(),
    skipped: z.array(z.enum(PHASES)),
    skipReason: text.optional(),
    signedBy: text.optional(),
  }),
  z.object({ kind: z.literal('status'), done: text, next: text, blocked: text }),
]);

const stampSchema = z.object({ nonce: text, at: time, by: text });

export type FileChange = z.output<typeof fileChange>;

/** A change as it was put in review. */
export type Review = z.output<typeof review>;

/** What a command wants to record. */
export type Change = z.output<typeof changeSchema>;

/** A change as recorded. The random nonce tells its author's event from an identical one. */
export type PulseEvent = Change & z.output<typeof stampSchema> & { unconfirmed?: true };

export type EventOf<Kind extends Change['kind']> = Extract<PulseEvent, { kind: Kind }>;

export function encode(events: readonly PulseEvent[]): string {
  return events
    .map(({ unconfirmed: _, ...event }) => `${JSON.stringify({ v: FORMAT, ...event })}\n`)
    .join('');
}

/** One event a line. A line that is no event is passed over, so that it cannot stop a whole team. */
export function decode(lines: string): PulseEvent[] {
  return lines.split('\n').flatMap((line) => {
    const value = line.startsWith('{') ? (jsonIn(line) as { v?: unknown } | undefined) : undefined;
    if (value === undefined) return [];
    if (Number(value.v) > FORMAT) throw newerFormat('The journal', value.v);

    const [change, stamp] = [changeSchema.safeParse(value), stampSchema.safeParse(value)];
    return change.success && stamp.success ? [{ ...change.data, ...stamp.data }] : [];
  });
}

export function newerFormat(subject: string, format: unknown): FormicaryError {
  return new FormicaryError(
    'newer_format',
    `${subject} has format ${format}, and this version reads format ${FORMAT}.`,
    'Update Formicary.',
  );
}
