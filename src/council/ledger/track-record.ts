import { Tally } from './tally.js';

/** How many outcomes it takes to move a figure halfway from the broader one. */
const BIAS_PRIOR = 8;
const RETRY_PRIOR = 4;
const OVERRUN_PRIOR = 2;
/** Until its retries show otherwise, an agent is this much less likely to pass where another failed. */
const RETRY_ODDS = 0.6;
const NEWCOMER_BONUS = 0.2;
const BRIER_LIMIT = 0.3;
const BRIER_MIN_ATTEMPTS = 5;

/** What the ledger knew of one agent on one capability when bids were called. It is stored with the deliberation. */
export interface TrackRecord {
  agent: string;
  /** Added to a bid. */
  bias: number;
  /** A retry's chance is `base + share × a first attempt's`. */
  retry: { base: number; share: number };
  /** Below 1 where the Brier score is poor. */
  trust: number;
  /** For the little-tried. */
  bonus: number;
  score: number;
  tieBreak: number;
  /** How far its costs tend to pass its quotes. */
  overrunUsd: number;
  costUsd?: number;
  tokens?: number;
  /** Its provider refused it, and is not expected to serve it before this time. */
  restsUntil?: number;
}

export function trackRecord(agent: string, overall: Tally, local: Tally, now: number): TrackRecord {
  const freshness = overall.freshness(now);
  const broadBias = overall.surprise.shrunkTo(0, BIAS_PRIOR);
  const retries = overall.retryQuality;

  const brier = overall.attempts >= BRIER_MIN_ATTEMPTS ? (overall.squaredError.value ?? 0) : 0;
  const score = local.score(now);
  const calibration = 1 - Math.abs(local.overconfidence ?? 0.5);
  const winRate = local.attempts > 0 ? local.successes / local.attempts : 0.5;

  return {
    agent,
    bias: freshness * local.surprise.shrunkTo(broadBias, BIAS_PRIOR),
    retry: {
      base: retries.shrunkTo(0, RETRY_PRIOR),
      share: (RETRY_ODDS * RETRY_PRIOR) / (retries.weight + RETRY_PRIOR),
    },
    trust: 1 - freshness * Math.max(0, brier - BRIER_LIMIT),
    bonus: NEWCOMER_BONUS / Math.sqrt(1 + freshness * overall.attempts),
    score,
    tieBreak: 0.5 * score + 0.3 * calibration + 0.2 * winRate,
    overrunUsd: Math.max(0, local.overrunUsd.shrunkTo(0, OVERRUN_PRIOR)),
    costUsd: local.costUsd.value ?? overall.costUsd.value,
    tokens: local.tokens.value ?? overall.tokens.value,
  };
}

/** Stands in where the ledger could not be read. */
export function blankRecord(agent: string): TrackRecord {
  return trackRecord(agent, new Tally(), new Tally(), 0);
}
