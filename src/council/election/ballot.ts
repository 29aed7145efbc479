/** A lead above this takes the fast path. */
const CLEAR_LEAD = 0.15;

export interface Ranked {
  agent: string;
  chance: number;
  /** What it was expected to cost, if anything is known of that. */
  costUsd?: number;
  /** It has no outcome on its record. */
  isUntried?: boolean;
  standing: number;
  strength: number;
  /** Settles an exact tie of strength. */
  tieBreak: number;
}

export interface Ballot {
  voter: string;
  for: string;
  reason?: string;
}

export type Path = 'uncontested' | 'fast' | 'conflict';

/** What decided an election. */
export type ElectionMethod = 'sole_bid' | 'standing' | 'strength' | 'tie_break' | 'vote' | 'objection';

export interface Poll {
  /** Strongest first. */
  ranking: readonly Ranked[];
  path: Path;
  /** Valid votes, one a voter. */
  ballots: readonly Ballot[];
  /** How many were asked to vote, the silent included. */
  voters: number;
  argued: boolean;
}

export function pathFor([first, second]: readonly Ranked[]): Path {
  if (!first || !second) return 'uncontested';
  return first.strength - second.strength > CLEAR_LEAD + Number.EPSILON ? 'fast' : 'conflict';
}

/** Who leads, and why. `ranking` is not empty. */
export function countBallots(poll: Poll): { leader: string; method: ElectionMethod } {
  const { ranking, path, ballots, voters, argued } = poll;
  const [first, second] = ranking as [Ranked, ...Ranked[]];
  if (!second) return { leader: first.agent, method: 'sole_bid' };

  const votesFor = ({ agent }: Ranked) => ballots.filter((ballot) => ballot.for === agent).length;
  const favourite = (among: readonly Ranked[]) =>
    among.reduce((best, other) => (votesFor(other) > votesFor(best) ? other : best));

  if (path === 'conflict') {
    const chosen = favourite(ranking);
    if (3 * votesFor(chosen) > 2 * voters) return { leader: chosen.agent, method: 'vote' };
  } else if (2 * (ballots.length - votesFor(first)) > voters) {
    return { leader: favourite(ranking.slice(1)).agent, method: 'objection' };
  }

  if (first.strength === second.strength) return { leader: first.agent, method: 'tie_break' };
  return { leader: first.agent, method: argued ? 'strength' : 'standing' };
}
