import type { KeyObject } from 'node:crypto';
import type { CouncilStore } from '../store.js';
import { type Seal, sealHash } from './seal.js';
import { type Verification, verifySeal } from './verify.js';

const PAGE = 500;

/** `head` is the hash of the last seal. Keep it elsewhere, and a chain that was cut short shows too. */
export type Audit =
  { ok: true; seals: number; head?: string } | { ok: false; problem: string; taskId: string; event?: number };

/** Checks a stored seal against its events and against the seal before it. */
export async function verifyStored(store: CouncilStore, seal: Seal, key: KeyObject): Promise<Verification> {
  const [before] = seal.index > 1 ? await store.sealsSince(seal.index - 2, 1) : [];
  if (seal.previous !== (before ? sealHash(before) : null)) {
    return { ok: false, problem: `The chain is broken before seal ${seal.index}.` };
  }

  const events = await store.readSince(seal.taskId, 0);
  const result = verifySeal(seal, events.slice(0, seal.leaves.length), key);

  const unsealed = events.length - seal.leaves.length;
  return result.ok && unsealed > 0 ? { ...result, unsealed } : result;
}

export async function auditChain(store: CouncilStore, key: KeyObject): Promise<Audit> {
  let last: Seal | undefined;

  for (;;) {
    const seals = await store.sealsSince(last?.index ?? 0, PAGE);
    if (seals.length === 0) return { ok: true, seals: last?.index ?? 0, head: last && sealHash(last) };

    for (const seal of seals) {
      const result = await verifyStored(store, seal, key);
      if (!result.ok) return { ...result, taskId: seal.taskId };
      last = seal;
    }
  }
}
