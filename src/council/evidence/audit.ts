import type { KeyObject } from 'node:crypto';
import type { LedgerEntry } from '../ledger/entries.js';
import { isSnapshotTrue } from '../ledger/reader.js';
import type { CouncilStore } from '../store.js';
import { prunedIn } from './pruned.js';
import { type Seal, sealHash } from './seal.js';
import {
  entriesIn,
  fault,
  faultAfterSeals,
  faultBesideSeals,
  faultInTask,
  ledgerFault,
  RENUMBERED,
  unlessUnreadable,
  verifyLink,
} from './verify-task.js';

const PAGE = 500;

/** `head` is the hash of the last seal. Keep it elsewhere, and a chain that was cut short shows too. */
export type Audit =
  | { ok: true; seals: number; head?: string }
  | { ok: false; problem: string; taskId?: string; event?: number };

/** Verifies every seal, every task, the whole ledger in its order, and the snapshot of its fold. */
export function auditChain(store: CouncilStore, key: KeyObject): Promise<Audit> {
  /** How many seals each task has had so far, and how many events the latest covers. */
  const sealed = new Map<string, { seals: number; events: number }>();
  const lessons: LedgerEntry[] = [];
  let last: Seal | undefined;

  async function readOn(): Promise<Audit | undefined> {
    for (;;) {
      const seals = await store.sealsSince(last?.index ?? 0, PAGE);
      if (seals.length === 0) return undefined;

      for (const seal of seals) {
        const events = await store.readSince(seal.taskId, 0);
        const pruned = prunedIn(events);
        const result = verifyLink(seal, last, pruned ? undefined : events, key);
        if (!result.ok) return { ...result, taskId: seal.taskId };

        const before = sealed.get(seal.taskId) ?? { seals: 0, events: 0 };
        const entries = pruned
          ? pruned.lessons[before.seals]
          : events.slice(before.events, result.events).flatMap(entriesIn);

        lessons.push(...(entries ?? []));
        sealed.set(seal.taskId, { seals: before.seals + 1, events: result.events });
        last = seal;
      }
    }
  }

  async function verifyTasks(): Promise<Audit | undefined> {
    const listed = new Map((await store.list({})).map((summary) => [summary.id, summary]));

    for (const taskId of new Set([...sealed.keys(), ...listed.keys()])) {
      const events = await store.readSince(taskId, 0);
      const isSound =
        !prunedIn(events) &&
        sealed.has(taskId) === Boolean(await store.latestSeal(taskId)) &&
        !faultAfterSeals(events, sealed.get(taskId)?.events ?? 0, listed.get(taskId)) &&
        !(await faultBesideSeals(store, taskId, events));

      // It may only have moved on since the list was read.
      const found = isSound ? undefined : await faultInTask(store, taskId, key);
      if (found) return { ...found, taskId };
    }
    return undefined;
  }

  /** Tasks come to rest meanwhile, so the ledger is read between two readings of the chain. */
  async function verifyLedger(): Promise<Audit | undefined> {
    const before = lessons.length;
    const end = await store.ledgerEnd();
    const ledger = await store.ledgerSince(0);
    return (
      (await readOn()) ??
      ledgerFault(ledger, lessons.slice(0, Math.max(before, ledger.length)), 'of the ledger') ??
      (ledger.length < end ? RENUMBERED : undefined)
    );
  }

  async function verifySnapshot(): Promise<Audit | undefined> {
    if (await isSnapshotTrue(store)) return undefined;
    return fault('The snapshot of the ledger was changed, so reputations may be wrong.');
  }

  return unlessUnreadable(async () => {
    const found =
      (await readOn()) ?? (await verifyTasks()) ?? (await verifyLedger()) ?? (await verifySnapshot());
    return found ?? { ok: true, seals: last?.index ?? 0, head: last && sealHash(last) };
  });
}
