import { EVEN_ODDS } from '../ledger/entries.js';
import type { TrackRecord } from '../ledger/track-record.js';
import type { Policy } from '../policy.js';

/** Each attempt that is still to come rescues about half of what this one would lose. */
const RESCUE = 0.5;

/** How likely an attempt is to be accepted: the bid, corrected by the record. */
export function chanceOf(record: TrackRecord, confidence: number | undefined, attempt: number): number {
  const first = clamp((confidence ?? EVEN_ODDS) + record.bias);
  const likely = attempt === 1 ? first : record.retry.base + record.retry.share * first;

  // The bonus fills part of what is left below 1, so that it keeps the order of high bids.
  const trusted = likely * record.trust;
  return trusted + record.bonus * (1 - trusted);
}

/** Chance, less cost as a share of what is at stake. Early attempts stake less, so cheap agents go first. */
export function standingOf(chance: number, costUsd: number, attempt: number, policy: Policy): number {
  if (policy.taskValueUsd === undefined) return chance;

  const stake = policy.taskValueUsd * RESCUE ** Math.max(0, policy.maxRounds - attempt);
  return chance - costUsd / stake;
}

function clamp(share: number): number {
  return Math.min(1, Math.max(0, share));
}
