import { sumOf } from '../../base/collections.js';
import { EVEN_ODDS } from '../ledger/entries.js';
import type { TrackRecord } from '../ledger/track-record.js';

/** Where the policy sets no value, a result is worth this many of the contenders' average attempts. */
const VALUE_IN_ATTEMPTS = 5;
/** And wrong work that is accepted, which a person has to find and undo, loses this many. */
const HARM_IN_ATTEMPTS = 20;

/** A contender's prospects. */
export interface Prospect {
  costUsd: number;
  retryChance: number;
}

export interface Stakes {
  /** What an accepted result is worth, if the policy says. */
  valueUsd?: number;
  /** The share of wrong work that is accepted. */
  leak: number;
  /** How many attempts could follow this one. */
  attemptsLeft: number;
}

/** How likely an attempt is to be accepted: the bid, corrected by the record. */
export function chanceOf(record: TrackRecord, confidence: number | undefined, attempt: number): number {
  const first = clamp((confidence ?? EVEN_ODDS) + record.bias);
  const likely = attempt === 1 ? first : record.retry.base + record.retry.share * first;

  // The bonus fills part of what is left below 1, so that it keeps the order of high bids.
  const trusted = likely * record.trust;
  return trusted + record.bonus * (1 - trusted);
}

/**
 * What is lost if this attempt is wrong. Either that goes unnoticed and does harm, or the best of the later attempts
 * is paid for and may fail in its turn. So where the check is sound, little is at stake at first and a cheap agent is
 * worth a try; where it is not, the likeliest agent is worth its price.
 */
export function stakeOf(prospects: readonly Prospect[], { valueUsd, leak, attemptsLeft }: Stakes): number {
  const usual = sumOf(prospects, ({ costUsd }) => costUsd) / prospects.length;
  const value = valueUsd ?? VALUE_IN_ATTEMPTS * usual;
  const harm = valueUsd ?? HARM_IN_ATTEMPTS * usual;

  let stake = leak * harm + (1 - leak) * value;
  for (let left = attemptsLeft; left > 0; left--) {
    const retry = Math.min(
      ...prospects.map(({ costUsd, retryChance }) => costUsd + (1 - retryChance) * stake),
    );
    stake = leak * harm + (1 - leak) * retry;
  }
  return stake;
}

/** Chance, less cost as a share of what is at stake. */
export function standingOf(chance: number, costUsd: number, stakeUsd: number): number {
  return costUsd > 0 ? chance - costUsd / stakeUsd : chance;
}

function clamp(share: number): number {
  return Math.min(1, Math.max(0, share));
}
