import { hash } from 'node:crypto';
import { stringify } from 'safe-stable-stringify';

// The prefixes of RFC 6962, so that no leaf can pass for a branch.
const LEAF = '\0';
const BRANCH_IN_HEX = '01';

/** RFC 8785: one spelling for one JSON value. In JavaScript, that is its own spelling with the keys sorted. */
export function canonicalJson(value: unknown): string {
  return stringify(value) ?? 'null';
}

export function leafHash(value: unknown): string {
  return hash('sha256', LEAF + canonicalJson(value));
}

/** `leaves` is not empty. */
export function merkleRoot(leaves: readonly string[]): string {
  if (leaves.length <= 1) return leaves[0] ?? '';

  const split = 2 ** Math.ceil(Math.log2(leaves.length) - 1);
  const halves = merkleRoot(leaves.slice(0, split)) + merkleRoot(leaves.slice(split));
  return hash('sha256', Buffer.from(BRANCH_IN_HEX + halves, 'hex'));
}
