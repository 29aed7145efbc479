import { type Ballot, countBallots, pathFor } from '../election/ballot.js';
import { sameName } from '../names.js';
import { bar, type Contender, claimantsOf, confidenceOf, contendersOf } from './contenders.js';
import type { Asked, Consequence, Escalated, Member } from './events.js';
import { leakIn, rank } from './ranking.js';
import {
  absencesFrom,
  answersTo,
  type Deliberation,
  findAsked,
  isResting,
  membersWith,
  type Part,
} from './state.js';

export const MIN_POSITIONS = 3;

/** Overlap, negotiation and election: the next consequences for a subtask that has no leader. */
export function negotiate(state: Deliberation, part: Part): Consequence[] {
  const subtask = part.subtask.id;
  const isQuestion = state.task.kind === 'question';
  const contenders = withoutResting(state, contendersOf(state, part));
  const members = contenders.map(({ member }) => member);

  if (isQuestion || contenders.length > 1) {
    const opening = ask(part, 'argue', 1, isQuestion ? state.terms.members : members);
    if (opening) return [opening];
  }

  const barred = contenders.flatMap((each) => bar(state, part, each, 'position') ?? []);
  if (barred.length > 0) return barred;
  if (contenders.length === 0) return [nobodyToLead(state, part)];

  const heard = claimantsOf(state, part).length;
  if (isQuestion && heard < MIN_POSITIONS) {
    const detail = `A question needs ${MIN_POSITIONS} positions, and ${heard} came.`;
    return [{ type: 'escalated', subtask, reason: 'no_quorum', detail }];
  }

  // A second exchange may open a clear lead, but a contest that was close still needs its two thirds.
  const ranking = rank(state, part, contenders);
  const path = contenders.length > 1 && findAsked(part, 'argue', 2) ? 'conflict' : pathFor(ranking);

  const rebuttal = path === 'conflict' && ask(part, 'argue', 2, members);
  if (rebuttal) return [rebuttal];

  const holdsVote = path === 'conflict' || (path === 'fast' && state.terms.policy.voteOnFastPath);
  const vote = holdsVote && ask(part, 'vote', 1, votersFor(state, part));
  if (vote) return [vote];

  const ballots = ballotsIn(part, contenders);
  const voters = findAsked(part, 'vote')?.agents?.length ?? 0;
  const argued = answersTo(part, 'argue').length > 0;
  const { leader, method } = countBallots({ ranking, path, ballots, voters, argued });

  const deadlocked = path === 'conflict' && method !== 'vote' && (argued || voters > 0);
  if (deadlocked && state.terms.policy.onDeadlock === 'escalate') {
    const detail = `No contender won more than two thirds of the ${voters} voters. ${leader} is the strongest.`;
    const onApproval = { kind: 'attempt', agent: leader } as const;
    return [{ type: 'escalated', subtask, reason: 'no_quorum', detail, onApproval }];
  }

  const dissent = ballots.filter((ballot) => ballot.for !== leader);
  return [
    {
      type: 'elected',
      subtask,
      leader,
      method,
      path,
      ranking,
      leak: leakIn(state, part, contenders),
      dissent,
    },
  ];
}

/** Those who rest stand aside, unless all do. They are still last in line. */
function withoutResting(state: Deliberation, contenders: Contender[]): Contender[] {
  const awake = contenders.filter(({ member }) => !isResting(state, member.id));
  return awake.length > 0 ? awake : contenders;
}

/** The votes that name a contender. */
export function ballotsIn(part: Part, contenders: readonly Contender[]): Ballot[] {
  return answersTo(part, 'vote').flatMap(({ agent: voter, reply }) => {
    const choice = contenders.find(({ member }) => sameName(member.id, reply?.for ?? ''));
    return voter && choice ? [{ voter, for: choice.member.id, reason: reply?.reason }] : [];
  });
}

export function nobodyToLead(state: Deliberation, part: Part): Escalated {
  const { id: subtask, capability } = part.subtask;

  if (part.barred.length > 0) {
    const detail = part.barred
      .map(({ agent, rule, detail }) => `${agent} is barred by ${rule}: ${detail}`)
      .join('; ');
    return { type: 'escalated', subtask, reason: 'policy_denied', detail };
  }

  const [best] = claimantsOf(state, part).sort((a, b) => confidenceOf(b) - confidenceOf(a));
  if (!best && absencesFrom(state, 'bid').some(({ reachedLimit }) => reachedLimit))
    return {
      type: 'escalated',
      subtask,
      reason: 'over_budget',
      detail: 'The budget does not pay for the bids.',
    };
  if (!best)
    return { type: 'escalated', subtask, reason: 'no_bids', detail: `Nobody bid for ${capability}.` };

  const agent = best.member.id;
  const { minConfidence } = state.terms.policy;
  const detail = `The best bid, ${confidenceOf(best).toFixed(2)} from ${agent}, is below ${minConfidence}.`;
  return {
    type: 'escalated',
    subtask,
    reason: 'confidence_below',
    detail,
    onApproval: { kind: 'attempt', agent },
  };
}

/** Those who claimed a subtask do not vote on it. A question has no such stake, so everyone votes. */
function votersFor(state: Deliberation, part: Part): Member[] {
  const voters = membersWith(state, 'vote');
  if (state.task.kind === 'question') return voters;

  const claimants = new Set(claimantsOf(state, part).map(({ member }) => member));
  return voters.filter((voter) => !claimants.has(voter));
}

/** Nothing if it was asked before, or if nobody could answer. */
function ask(
  part: Part,
  method: 'argue' | 'vote',
  round: number,
  members: readonly Member[],
): Asked | undefined {
  const agents = members.filter(({ methods }) => methods.includes(method)).map(({ id }) => id);
  if (agents.length === 0 || findAsked(part, method, round)) return undefined;

  return { type: 'asked', method, subtask: part.subtask.id, round, agents };
}
