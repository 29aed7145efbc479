import type { KeyObject } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { counted } from '../../base/phrases.js';
import type { DeliberationEvent } from '../deliberation/events.js';
import type { LedgerEntry } from '../ledger/entries.js';
import { type CouncilStore, type Summary, TITLE_LENGTH } from '../store.js';
import { forgedRuling } from './rulings.js';
import { type Seal, sealHash } from './seal.js';
import { sealSchema, type Verification, verifySeal } from './verify.js';

const PAGE = 500;

/** `head` is the hash of the last seal. Keep it elsewhere, and a chain that was cut short shows too. */
export type Audit =
  | { ok: true; seals: number; head?: string }
  | { ok: false; problem: string; taskId?: string; event?: number };

type Fault = Extract<Verification, { ok: false }>;

const fault = (problem: string, event?: number): Fault => ({ ok: false, problem, ...(event && { event }) });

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
    for (;;) {
      const events = await store.readSince(taskId, 0);
      const seals = await store.sealsOf(taskId);
      const ledger = await store.ledgerSince(0);
      const listed = new Map((await store.list({})).map((summary) => [summary.id, summary]));

      // The reads are not of one moment, and agree only if the task stood still between them.
      if ((await store.readSince(taskId, 0)).length !== events.length) continue;

      const result = await verifySeals(store, seals, events, key);
      if (result && !result.ok) return result;

      const summary = listed.get(taskId);
      const stray = ledger.find((entry) => !listed.has(entry.taskId));
      const own = ledger.filter((entry) => entry.taskId === taskId);
      if (events.length === 0 && !summary) return undefined;

      return (
        faultAfterSeals(events, seals.at(-1)?.leaves.length ?? 0, summary) ??
        ledgerFault(own, events.flatMap(entriesIn), "of this task's entries in the ledger") ??
        (stray && fault(`The ledger holds an entry of task ${stray.taskId}, which is not stored.`)) ??
        (await faultBesideSeals(store, taskId, events)) ??
        (await ledgerNumberingFault(store)) ??
        result
      );
    }
  });
}

/** Verifies every seal, every task, and the whole ledger in its order. */
export function auditChain(store: CouncilStore, key: KeyObject): Promise<Audit> {
  const sealedEvents = new Map<string, number>();
  const lessons: LedgerEntry[] = [];
  let last: Seal | undefined;

  async function readOn(): Promise<Audit | undefined> {
    for (;;) {
      const seals = await store.sealsSince(last?.index ?? 0, PAGE);
      if (seals.length === 0) return undefined;

      for (const seal of seals) {
        const events = await store.readSince(seal.taskId, 0);
        const result = verifyLink(seal, last, events, key);
        if (!result.ok) return { ...result, taskId: seal.taskId };

        lessons.push(...events.slice(sealedEvents.get(seal.taskId), result.events).flatMap(entriesIn));
        sealedEvents.set(seal.taskId, result.events);
        last = seal;
      }
    }
  }

  async function verifyTasks(): Promise<Audit | undefined> {
    const listed = new Map((await store.list({})).map((summary) => [summary.id, summary]));

    for (const taskId of new Set([...sealedEvents.keys(), ...listed.keys()])) {
      const events = await store.readSince(taskId, 0);
      const isSealed = sealedEvents.has(taskId) === Boolean(await store.latestSeal(taskId));
      const found =
        faultAfterSeals(events, sealedEvents.get(taskId) ?? 0, listed.get(taskId)) ??
        (await faultBesideSeals(store, taskId, events));
      if (isSealed && !found) continue;

      // It may only have moved on since the list was read.
      const result = await verifyTask(store, taskId, key);
      if (result && !result.ok) return { ...result, taskId };
    }
    return undefined;
  }

  /** Tasks come to rest meanwhile, so the ledger is read between two readings of the chain. */
  async function verifyLedger(): Promise<Audit | undefined> {
    const before = lessons.length;
    const ledger = await store.ledgerSince(0);
    return (
      (await readOn()) ??
      ledgerFault(ledger, lessons.slice(0, Math.max(before, ledger.length)), 'of the ledger') ??
      (await ledgerNumberingFault(store))
    );
  }

  return unlessUnreadable(async () => {
    const found = (await readOn()) ?? (await verifyTasks()) ?? (await verifyLedger());
    return found ?? { ok: true, seals: last?.index ?? 0, head: last && sealHash(last) };
  });
}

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
    const [before] = seal.index > 1 ? await store.sealsSince(seal.index - 2, 1) : [];
    result = verifyLink(seal, before, events, key);
    if (!result.ok) return result;

    const rests = events.slice(covered, result.events).filter(({ type }) => type === 'learned');
    if (rests.length !== 1) return fault(`A seal before seal ${seal.index} was dropped or repeated.`);
    covered = result.events;
  }
  return result?.ok && events.length > covered ? { ...result, unsealed: events.length - covered } : result;
}

function verifyLink(
  seal: Seal,
  before: Seal | undefined,
  events: readonly unknown[],
  key: KeyObject,
): Verification {
  if (!sealSchema.safeParse(seal).success) return fault('A seal was changed: it is no longer well formed.');
  if (seal.previous !== (before ? sealHash(before) : null))
    return fault(`The chain is broken before seal ${seal.index}.`);

  return verifySeal(seal, events.slice(0, seal.leaves.length), key);
}

/** Only a running task has events that no seal covers. */
function faultAfterSeals(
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
async function faultBesideSeals(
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

async function ledgerNumberingFault(store: CouncilStore): Promise<Fault | undefined> {
  return (await store.isMisnumbered?.()) ? fault("The ledger's rows were renumbered.") : undefined;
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

function entriesIn(event: DeliberationEvent): readonly LedgerEntry[] {
  return event.type === 'learned' ? event.entries : [];
}

function ledgerFault(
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
async function unlessUnreadable<Result>(verify: () => Promise<Result>): Promise<Result | Fault> {
  try {
    return await verify();
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof TypeError)) throw error;
    return fault(`A stored row cannot be read: ${error.message}.`);
  }
}
