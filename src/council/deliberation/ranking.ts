import { seededRandom, shuffled } from '../../base/random.js';
import { preferenceShift } from '../constitution.js';
import type { Ranked } from '../election/ballot.js';
import { chanceOf, stakeOf, standingOf } from '../election/standing.js';
import { strengthsOf, weightOf } from '../election/strength.js';
import { ruleFor } from '../quorum.js';
import { type Contender, factsAbout } from './contenders.js';
import { type Deliberation, type Part, roundsUsed } from './state.js';

/** Strongest first, for the attempt that is next. */
export function rank(state: Deliberation, part: Part, contenders: readonly Contender[]): Ranked[] {
  const { constitution, seed } = state.terms;
  const round = roundsUsed(part) + 1;
  const priceOf = pricing(state, contenders);
  const stake = stakeIn(state, part, contenders, priceOf);

  // The seeded order is what is left to settle a tie between equal records.
  const nodes = shuffled(contenders, seededRandom(seed, state.task.id, part.subtask.id)).map((each) => {
    const { position, record } = each;
    const chance =
      state.task.kind === 'question' ? record.score : chanceOf(record, position.confidence, round);
    const standing = standingOf(chance, priceOf(each), stake);
    const shift = constitution ? preferenceShift(constitution, factsAbout(state, part, each)) : 0;

    return { ...position, chance, standing, each, weight: weightOf(standing, position.evidence) + shift };
  });

  const strengths = strengthsOf(nodes);
  return nodes
    .map(({ agent, chance, standing, each: { estimate, record } }, index) => ({
      agent,
      chance,
      costUsd: estimate.usd,
      isUntried: record.attempts === 0 || undefined,
      standing,
      strength: strengths[index] ?? 0,
      tieBreak: record.tieBreak,
    }))
    .sort((a, b) => b.strength - a.strength || b.tieBreak - a.tieBreak);
}

/** The share of wrong work that is expected to be accepted. */
export function leakIn(state: Deliberation, part: Part, [first]: readonly Contender[]): number | undefined {
  const { services, policy } = state.terms;
  const isUnjudged = !services.includes('check') && ruleFor(policy, part.subtask.capability) === 'none';
  const learned = first?.record.leak;
  return learned !== undefined && isUnjudged ? 1 : learned;
}

/** How many attempts the subtask may have. The spare one is only for an agent that has had none. */
export function roundCap({ terms: { policy } }: Deliberation, hasFreshAgent: boolean): number {
  return policy.maxRounds + (policy.hasSpareRound && hasFreshAgent ? 1 : 0);
}

/**
 * The price that counts in an election. An agent that has never been tried gets the benefit of the doubt, and one
 * dear attempt does not rule an agent out for good. One that works and tells no cost is taken for the dearest, so
 * that silence never wins on price.
 */
function pricing({ task }: Deliberation, contenders: readonly Contender[]): (each: Contender) => number {
  const known = contenders.flatMap(({ estimate }) => estimate.usd ?? []);
  if (task.kind === 'question' || known.length === 0) return () => 0;

  const cheapest = Math.min(...known);
  const dearest = Math.max(...known);

  return ({ estimate: { usd }, position, record: { attempts } }) => {
    if (usd === undefined) return attempts === 0 ? cheapest : dearest;
    if (position.costUsd !== undefined || attempts === undefined) return usd;
    return (attempts * usd + cheapest) / (attempts + 1);
  };
}

function stakeIn(
  state: Deliberation,
  part: Part,
  contenders: readonly Contender[],
  priceOf: (each: Contender) => number,
): number {
  const { taskValueUsd: valueUsd, maxRounds } = state.terms.policy;
  const cap = roundCap(state, contenders.length > maxRounds);
  const attemptsLeft = Math.max(0, cap - roundsUsed(part) - 1);

  // A record that holds no leak is replayed by the rule that it was decided by.
  const leak = leakIn(state, part, contenders);
  if (leak === undefined) return (valueUsd ?? Infinity) / 2 ** attemptsLeft;

  const prospects = contenders.map((each) => ({
    costUsd: priceOf(each),
    retryChance: chanceOf(each.record, each.position.confidence, 2),
  }));
  return stakeOf(prospects, { valueUsd, leak, attemptsLeft });
}
