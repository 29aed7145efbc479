import { sumOf } from '../../base/collections.js';
import { EVEN_ODDS } from './entries.js';
import { type RecentMean, Tally } from './tally.js';

/** How many outcomes it takes to move a figure halfway from the broader one. */
const BIAS_PRIOR = 8;
const RETRY_PRIOR = 4;
const SILENT_RETRY_PRIOR = 16;
const TEAM_PRIOR = 4;
const LEAK_PRIOR = 2;
const OVERRUN_PRIOR = 2;
/** Until the team's retries show otherwise, an agent is this much less likely to pass where another failed. */
const RETRY_ODDS = 0.6;
/** Until outcomes show otherwise, this share of wrong work is taken to be accepted. */
const LEAK = 0.25;
/** The benefit of the doubt for an untried agent. It is less while the others are untried too, and bids must decide. */
const NEWCOMER_BONUS = 0.8;
const FIRST_BONUS = 0.2;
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
  attempts?: number;
  /** The team's, not the agent's: the share of wrong work on this capability that was accepted all the same. */
  leak?: number;
  /** Its provider refused it, and is not expected to serve it before this time. */
  restsUntil?: number;
}

interface Tallies {
  agent: string;
  overall: Tally;
  local: Tally;
}

/** What the agents' outcomes say between them. It is the best guess for an agent with few of its own. */
interface Team {
  bias: number;
  retryOdds: number;
  leak: number;
  bonus: number;
}

const NEW_TEAM: Team = { bias: 0, retryOdds: RETRY_ODDS, leak: LEAK, bonus: FIRST_BONUS };

/**
 * A bid is corrected by the agent's mean of quality less confidence on this capability. That mean is shrunk toward the
 * agent's over all capabilities, and that one toward the team's, so few outcomes move it little. Retries are harder,
 * and have a record of their own.
 */
export function trackRecords(members: readonly Tallies[], now: number): TrackRecord[] {
  const pooled = (meanOf: (member: Tallies) => RecentMean, prior: number, priorWeight: number) =>
    (sumOf(members, (member) => meanOf(member).total) + prior * priorWeight) /
    (sumOf(members, (member) => meanOf(member).weight) + priorWeight);

  const first = pooled(({ overall }) => overall.quality, EVEN_ODDS, TEAM_PRIOR);
  const retry = pooled(({ overall }) => overall.retryQuality, RETRY_ODDS * first, TEAM_PRIOR);
  const broadLeak = pooled(({ overall }) => overall.leak, LEAK, LEAK_PRIOR);
  const attempts = sumOf(members, ({ overall }) => overall.attempts);

  const team = {
    // Each agent counts once, or the one that leads most would speak for all.
    bias: sumOf(members, ({ overall }) => overall.surprise.shrunkTo(0, TEAM_PRIOR)) / members.length,
    retryOdds: Math.min(1, retry / first),
    leak: pooled(({ local }) => local.leak, broadLeak, LEAK_PRIOR),
    bonus: NEWCOMER_BONUS - (NEWCOMER_BONUS - FIRST_BONUS) / Math.sqrt(1 + attempts),
  };
  return members.map((member) => trackRecord(member, team, now));
}

/** Quality less confidence, shrunk toward `prior`. Each retry counts as `retryShare` of a first attempt. */
function biasIn({ surprise, retryQuality }: Tally, prior: number, retryShare: number): number {
  const retries = retryShare * retryQuality.weight;
  const retrySurprise = retryShare > 0 ? retryQuality.total - retries * EVEN_ODDS : 0;
  return (surprise.total + retrySurprise + prior * BIAS_PRIOR) / (surprise.weight + retries + BIAS_PRIOR);
}

function trackRecord({ agent, overall, local }: Tallies, team: Team, now: number): TrackRecord {
  const freshness = overall.freshness(now);
  const retries = overall.retryQuality;

  // Of an agent that states no confidence and seldom goes first, retries are all that is known. They then speak
  // through its bias, and so must count for less in its chance on a retry.
  const isSilent = Object.keys(overall.bins).length === 0;
  const retryShare = isSilent ? team.retryOdds : 0;
  const retryPrior = isSilent ? SILENT_RETRY_PRIOR : RETRY_PRIOR;

  const brier = overall.attempts >= BRIER_MIN_ATTEMPTS ? (overall.squaredError.value ?? 0) : 0;
  const score = local.score(now);
  const calibration = 1 - Math.abs(local.overconfidence ?? 0.5);
  const winRate = local.attempts > 0 ? local.successes / local.attempts : 0.5;

  return {
    agent,
    bias: freshness * biasIn(local, biasIn(overall, team.bias, retryShare), retryShare),
    retry: {
      base: retries.shrunkTo(0, retryPrior),
      share: (team.retryOdds * retryPrior) / (retries.weight + retryPrior),
    },
    trust: 1 - freshness * Math.max(0, brier - BRIER_LIMIT),
    bonus: team.bonus / Math.sqrt(1 + freshness * overall.attempts),
    score,
    tieBreak: 0.5 * score + 0.3 * calibration + 0.2 * winRate,
    overrunUsd: Math.max(0, local.overrunUsd.shrunkTo(0, OVERRUN_PRIOR)),
    costUsd: local.costUsd.value ?? overall.costUsd.value,
    tokens: local.tokens.value ?? overall.tokens.value,
    attempts: overall.attempts,
    leak: team.leak,
  };
}

/** Stands in where the ledger could not be read. */
export function blankRecord(agent: string): TrackRecord {
  return trackRecord({ agent, overall: new Tally(), local: new Tally() }, NEW_TEAM, 0);
}
