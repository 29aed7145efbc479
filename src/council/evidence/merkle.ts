import { createHash } from 'node:crypto';
import canonicalize from 'canonicalize';

// The prefixes of RFC 6962, so that no leaf can pass for a branch.
const LEAF = Buffer.of(0);
const BRANCH = Buffer.of(1);

/** RFC 8785: one spelling for one JSON value. */
export const canonicalJson = canonicalize as unknown as (value: unknown) => string;

export function leafHash(value: unknown): string {
  return createHash('sha256').update(LEAF).update(canonicalJson(value)).digest('hex');
}

/** `leaves` is not empty. */
export function merkleRoot(leaves: readonly string[]): string {
  if (leaves.length <= 1) return leaves[0] ?? '';

  const split = 2 ** Math.ceil(Math.log2(leaves.length) - 1);
  const halves = merkleRoot(leaves.slice(0, split)) + merkleRoot(leaves.slice(split));
  return createHash('sha256').update(BRANCH).update(halves, 'hex').digest('hex');
}
