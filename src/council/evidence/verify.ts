import { createPublicKey, type KeyObject } from 'node:crypto';
import { z } from 'zod';
import { FormicaryError } from '../../base/errors.js';
import { check } from '../../base/validate.js';
import type { DeliberationEvent } from '../deliberation/events.js';
import { leafHash, merkleRoot } from './merkle.js';
import { fingerprint, isSignedBy, type Seal } from './seal.js';

export const EVIDENCE_FORMAT = 'formicary-evidence/1';

/** It holds no key: a verifier must get the public key from someone it trusts. */
export interface EvidenceFile {
  format: typeof EVIDENCE_FORMAT;
  seal: Seal;
  events: DeliberationEvent[];
}

/**
 * `event` counts from 1. `unsealed` counts a running task's later events, for which the seal does not vouch. With
 * `prunedAt`, the events are gone, and the seals and the ledger's entries were verified.
 */
export type Verification =
  | { ok: true; taskId: string; root: string; events: number; unsealed?: number; prunedAt?: number }
  | { ok: false; problem: string; event?: number };

const hex = (bytes: number) =>
  z.string().regex(new RegExp(`^[0-9a-f]{${2 * bytes}}$`), `Give ${bytes} bytes in hex`);

export const sealSchema = z.strictObject({
  index: z.int(),
  taskId: z.string(),
  root: hex(32),
  previous: hex(32).nullable(),
  key: hex(16),
  signature: hex(64),
  leaves: z.array(hex(32)).min(1),
});

const evidenceSchema = z.strictObject({
  format: z.literal(EVIDENCE_FORMAT),
  seal: sealSchema,
  events: z.array(z.unknown()),
});

/** Checks parsed evidence against a trusted public key, in PEM. It needs no store and no network. */
export function verifyEvidence(evidence: unknown, publicKey: string): Verification {
  const key = readPublicKey(publicKey);
  const shape = check(evidenceSchema, evidence, 'the evidence');
  if (!shape.ok) return { ok: false, problem: shape.problem.cause };

  return verifySeal(shape.value.seal, shape.value.events, key);
}

export function verifySeal(seal: Seal, events: readonly unknown[], key: KeyObject): Verification {
  return verifyLeaves(seal, events.map(hashOf), key);
}

export function verifyLeaves(seal: Seal, hashes: readonly string[], key: KeyObject): Verification {
  if (seal.key !== fingerprint(key)) {
    return {
      ok: false,
      problem: `The seal names key ${seal.key}, and the trusted key is ${fingerprint(key)}.`,
    };
  }
  if (!isSignedBy(seal, key))
    return { ok: false, problem: 'The seal was changed: its signature does not hold.' };

  const length = Math.max(hashes.length, seal.leaves.length);
  const fault = Array.from({ length }).findIndex((_, index) => hashes[index] !== seal.leaves[index]);

  if (merkleRoot(seal.leaves) !== seal.root) {
    const event = fault < 0 ? undefined : fault + 1;
    return {
      ok: false,
      problem: `The seal's list of hashes was changed${event ? ` at event ${event}` : ''}.`,
      event,
    };
  }
  if (fault < 0) return { ok: true, taskId: seal.taskId, root: seal.root, events: hashes.length };

  const problem = `Event ${fault + 1} ${describeFault(hashes.slice(fault), seal.leaves.slice(fault))}.`;
  return { ok: false, problem, event: fault + 1 };
}

/** What cannot be hashed, such as the number 1e999, was never sealed. */
function hashOf(event: unknown): string {
  try {
    return leafHash(event);
  } catch {
    return '';
  }
}

/** Both lists start at the first place where they differ. */
function describeFault(found: readonly string[], sealed: readonly string[]): string {
  const [first] = found;
  const [expected] = sealed;

  if (expected === undefined) return 'was added';
  if (first === undefined) return 'was dropped';
  if (!sealed.includes(first)) return found.length > sealed.length ? 'was added' : 'was changed';
  return found.includes(expected) ? 'is out of order' : 'was dropped';
}

function readPublicKey(pem: string): KeyObject {
  try {
    return createPublicKey(pem);
  } catch {
    const remedy = 'Give the PEM text that `formicary export --public-key` prints.';
    throw new FormicaryError('invalid_key', 'The trusted key cannot be read.', remedy);
  }
}
