import type { KeyObject } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { FormicaryError } from '../../base/errors.js';
import { counted } from '../../base/phrases.js';
import type { DeliberationEvent } from '../deliberation/events.js';
import type { LedgerEntry } from '../ledger/entries.js';
import { type CouncilStore, type Summary, TITLE_LENGTH } from '../store.js';
import { type Pruned, prunedIn } from './pruned.js';
import { forgedRuling } from './rulings.js';
import { type Seal, sealHash } from './seal.js';
import { sealSchema, type Verification, verifyLeaves, verifySeal } from './verify.js';

/** How much of the ledger's end is looked at with every task. A forged entry has to be added there. */
const LEDGER_TAIL = 200;

export type Fault = Extract<Verification, { ok: false }>;

export const fault = (problem: string, event?: number): Fault => ({
  ok: false,
  problem,
  ...(event && { event }),
});

/**
 * Holds all that is stored of a task against its seals: its events, its line in the list, and its entries in the
 * ledger. Undefined for a task that is unknown, or that has not come to rest yet.
 */
export function verifyTask(
  store: CouncilStore,
  taskId: string,
  key: KeyObject,
): Promise<Verification | undefined> {
  return unlessUnreadable(async () => {
    const result = await verifyOwnRows(store, taskId, key);
    return result?.ok ? ((await faultAtEndOfLedger(store)) ?? result) : result;
  });
}

/** As `verifyTask`, for a caller that goes through many: it looks at no other task's entries. */
export async function faultInTask(
  store: CouncilStore,
  taskId: string,
  key: KeyObject,
): Promise<Fault | undefined> {
  const result = await unlessUnreadable(() => verifyOwnRows(store, taskId, key));
  return result?.ok === false ? result : undefined;
}

async function verifyOwnRows(
  store: CouncilStore,
  taskId: string,
  key: KeyObject,
): Promise<Verification | undefined> {
  const { events, seals, entries, summary } = await readTask(store, taskId);
  const pruned = prunedIn(events);

  const result = pruned
    ? await verifyPruned(store, seals, pruned, key)
    : await verifySeals(store, seals, events, key);
  if (result?.ok === false || (events.length === 0 && !summary)) return result;

  const sealedEntries = pruned ? pruned.lessons.flat() : events.flatMap(entriesIn);
  const hasReturned = events.length > 1 || summary !== undefined;

  return (
    (pruned
      ? hasReturned
        ? fault('Rows were added to the task after it was pruned.')
        : undefined
      : faultAfterSeals(events, seals.at(-1)?.leaves.length ?? 0, summary)) ??
    ledgerFault(entries, sealedEntries, "of this task's entries in the ledger") ??
    (await faultBesideSeals(store, taskId, events)) ??
    result
  );
}

/** The reads are not of one moment, and agree only if the task stood still between them. */
async function readTask(store: CouncilStore, taskId: string) {
  for (;;) {
    const events = await store.readSince(taskId, 0);
    const seals = await store.sealsOf(taskId);
    const entries = (await store.ledgerOf([taskId])).map(({ entry }) => entry);
    const [summary] = await store.summariesOf([taskId]);

    if ((await store.readSince(taskId, 0)).length === events.length)
      return { events, seals, entries, summary };
  }
}

async function faultAtEndOfLedger(store: CouncilStore): Promise<Fault | undefined> {
  const end = await store.ledgerEnd();
  const length = Math.min(end, LEDGER_TAIL);
  const entries = await store.ledgerSince(end - length, length);
  if (entries.length < length) return RENUMBERED;

  const unlisted = new Set(entries.map(({ taskId }) => String(taskId)));
  for (const { id } of await store.summariesOf([...unlisted])) unlisted.delete(id);

  for (const taskId of unlisted) {
    if (!prunedIn(await store.readSince(taskId, 0)))
      return fault(`The ledger holds an entry of task ${taskId}, which is not stored.`);
  }
  return undefined;
}

/** Readers of the ledger count its entries to know where they are, so a gap would make them read some twice. */
export const RENUMBERED = fault('Rows of the ledger were renumbered or dropped.');

/** A task is sealed at each `learned` event, so the seals and those events must pair up. */
async function verifySeals(
  store: CouncilStore,
  seals: readonly Seal[],
  events: readonly DeliberationEvent[],
  key: KeyObject,
): Promise<Verification | undefined> {
  let result: Verification | undefined;
  let covered = 0;

  for (const seal of seals) {
    result = verifyLink(seal, await sealBefore(store, seal), events, key);
    if (!result.ok) return result;

    const rests = events.slice(covered, result.events).filter(({ type }) => type === 'learned');
    if (rests.length !== 1) return fault(`A seal before seal ${seal.index} was dropped or repeated.`);
    covered = result.events;
  }
  return result?.ok && events.length > covered ? { ...result, unsealed: events.length - covered } : result;
}

/** Its answer names the root that the task had when it was pruned, as an export from that time does. */
async function verifyPruned(
  store: CouncilStore,
  seals: readonly Seal[],
  pruned: Pruned,
  key: KeyObject,
): Promise<Verification> {
  for (const seal of seals) {
    const events = seal === seals.at(-1) ? [pruned] : undefined;
    const result = verifyLink(seal, await sealBefore(store, seal), events, key);
    if (!result.ok) return result;
  }

  const last = seals.at(-2);
  if (!last || seals.length !== pruned.lessons.length + 1)
    return fault('A seal of the task was dropped or repeated.');
  return { ok: true, taskId: last.taskId, root: last.root, events: last.leaves.length, prunedAt: pruned.at };
}

async function sealBefore(store: CouncilStore, { index }: Seal): Promise<Seal | undefined> {
  return index > 1 ? (await store.sealsSince(index - 2, 1))[0] : undefined;
}

/** Without `events`, which were pruned, it verifies the seal alone. */
export function verifyLink(
  seal: Seal,
  before: Seal | undefined,
  events: readonly unknown[] | undefined,
  key: KeyObject,
): Verification {
  if (!sealSchema.safeParse(seal).success) return fault('A seal was changed: it is no longer well formed.');
  if (seal.previous !== (before ? sealHash(before) : null))
    return fault(`The chain is broken before seal ${seal.index}.`);

  return events
    ? verifySeal(seal, events.slice(0, seal.leaves.length), key)
    : verifyLeaves(seal, seal.leaves, key);
}

/** Only a running task has events that no seal covers. */
export function faultAfterSeals(
  events: readonly DeliberationEvent[],
  sealed: number,
  summary: Summary | undefined,
): Fault | undefined {
  if (!summary) return fault('The task was dropped from the list of tasks.');

  const later = events.slice(sealed);
  const isUnderWay =
    summary.status === 'running' && later.length > 0 && !later.some(({ type }) => type === 'learned');

  if (later.length > 0 && !isUnderWay) {
    return fault(
      `No seal covers its last ${counted(later.length, 'event')}, from event ${sealed + 1}, though it has come to rest.`,
      sealed + 1,
    );
  }
  return isUnderWay || tellsOf(summary, events)
    ? undefined
    : fault('Its line in the list of tasks was changed.');
}

/** What no seal can show: a forged ruling in a running task, and the store's own numbering. */
export async function faultBesideSeals(
  store: CouncilStore,
  taskId: string,
  events: readonly DeliberationEvent[],
): Promise<Fault | undefined> {
  const forged = await forgedRuling(store, events);
  if (forged) return fault(`Event ${forged} is a ruling that this installation did not sign.`, forged);

  return (await store.isMisnumbered?.(taskId))
    ? fault('A row of this task, or the one stored before it, was renumbered or dropped.')
    : undefined;
}

function tellsOf(summary: Summary, events: readonly DeliberationEvent[]): boolean {
  const [opened] = events;
  if (opened?.type !== 'opened') return false;

  // A store may not keep half a character, or a NUL and what follows it.
  const plain = (title: string) => Buffer.from(title.split('\0')[0] ?? '').toString();

  return (
    summary.status === events.findLast((event) => event.type === 'concluded')?.status &&
    summary.kind === opened.task.kind &&
    plain(summary.title) === plain(opened.task.description.slice(0, TITLE_LENGTH)) &&
    summary.openedAt === opened.at &&
    summary.updatedAt === events.at(-1)?.at
  );
}

export function entriesIn(event: DeliberationEvent): readonly LedgerEntry[] {
  return event.type === 'learned' ? event.entries : [];
}

export function ledgerFault(
  stored: readonly LedgerEntry[],
  sealed: readonly LedgerEntry[],
  where: string,
): Fault | undefined {
  const longer = stored.length > sealed.length ? stored : sealed;
  const place = longer.findIndex((_, index) => !isDeepStrictEqual(stored[index], sealed[index]));
  if (place < 0) return undefined;

  const deed = stored.length === sealed.length ? 'changed' : longer === stored ? 'added' : 'dropped';
  return fault(`Number ${place + 1} ${where} was ${deed}, so reputations may be wrong.`);
}

/** A row that is no JSON, or JSON of another shape, is a finding like any other. */
export async function unlessUnreadable<Result>(verify: () => Promise<Result>): Promise<Result | Fault> {
  try {
    return await verify();
  } catch (error) {
    if (error instanceof FormicaryError && error.code === 'store_damaged') return fault(error.message);
    if (!(error instanceof SyntaxError || error instanceof TypeError)) throw error;
    return fault(`A stored row cannot be read: ${error.message}.`);
  }
}
