import { applyQuorum, type QuorumRule, ruleFor } from '../quorum.js';
import { contender } from './contenders.js';
import type { Asked, Consequence, Verdict } from './events.js';
import { reviewersOf } from './reviewers.js';
import { type Attempt, absencesFrom, answersTo, type Deliberation, findAsked, type Part } from './state.js';

/** Execution and validation: the next consequence on an attempt that has no verdict. */
export function judge(state: Deliberation, part: Part, attempt: Attempt): Consequence {
  const next =
    state.task.kind === 'question' ? ({ kind: 'accepted' } as const) : examine(state, part, attempt);
  const subtask = part.subtask.id;

  if ('kind' in next) return { type: 'judged', subtask, attempt: attempt.attempt, verdict: next };
  return { type: 'asked', subtask, round: attempt.attempt, ...next };
}

/** The verdict, or what has to be asked before there can be one. */
function examine(
  state: Deliberation,
  part: Part,
  attempt: Attempt,
): Verdict | Pick<Asked, 'method' | 'agents'> {
  const { agent, attempt: round } = attempt;
  const { services, policy } = state.terms;
  const isDue = (method: Asked['method']) => !findAsked(part, method, round);

  if (services.includes('hint') && isDue('hint')) return { method: 'hint' };
  if (isDue('execute')) return { method: 'execute', agents: [agent] };

  const [failure] = absencesFrom(part, 'execute', round);
  if (failure?.isQuestion) return { kind: 'unjudged', reason: 'question', detail: failure.detail };
  if (failure?.reachedLimit && !failure.setupFault)
    return {
      kind: 'unjudged',
      reason: 'over_budget',
      detail: `${agent} could not finish: ${failure.detail}`,
    };
  if (failure) {
    const kind = failure.setupFault ? 'unjudged' : 'rejected';
    return { kind, reason: 'execution_failed', detail: `${agent} gave no result: ${failure.detail}` };
  }

  if (services.includes('check') && isDue('check')) return { method: 'check' };

  const [brokenCheck] = absencesFrom(part, 'check', round);
  if (brokenCheck) {
    return {
      kind: 'unjudged',
      reason: 'check_failed',
      detail: `The check gave no answer: ${brokenCheck.detail}`,
    };
  }

  const check = answersTo(part, 'check', round)[0]?.reply;
  if (check?.needsPerson && !check.ok)
    return {
      kind: 'unjudged',
      reason: 'requires_human_approval',
      detail: check.reason ?? 'A person must approve it.',
    };
  if (check && !check.ok)
    return { kind: 'rejected', reason: 'check_failed', detail: check.reason ?? 'The check failed.' };

  const reviewers = reviewersOf(state, part, agent);
  if (reviewers.length > 0 && isDue('review')) return { method: 'review', agents: reviewers };

  return countReviews(state, part, round, ruleFor(policy, part.subtask.capability));
}

function countReviews(state: Deliberation, part: Part, round: number, rule: QuorumRule): Verdict {
  const reputationOf = (agent = '') => contender(state, part, agent).record.score;
  const reviews = answersTo(part, 'review', round);
  const absences = absencesFrom(part, 'review', round);
  const silent = absences.map(({ agent }) => agent);

  const quorumIf = (silenceApproves: boolean) =>
    applyQuorum(
      [
        ...reviews.map(({ agent, reply }) => ({ approved: reply.approved, reputation: reputationOf(agent) })),
        ...silent.map((agent) => ({ approved: silenceApproves, reputation: reputationOf(agent) })),
      ],
      rule,
    );

  const result = reviews.length === 0 ? applyQuorum([], rule) : quorumIf(false);
  if (result.ok) return { kind: 'accepted' };

  const { reason } = result;
  if (reason === 'requires_human_approval')
    return { kind: 'unjudged', reason, detail: 'A person must approve it.' };

  const asked = reviews.length + silent.length;
  if (asked === 0) return { kind: 'unjudged', reason, detail: 'No other agent can review it.' };

  const objections = reviews.filter(({ reply }) => !reply.approved);
  const detail = [
    ...(silent.length > 0
      ? [`${silent.length} of ${asked} reviewers did not answer: ${silent.sort().join(', ')}.`]
      : []),
    ...(absences.some(({ reachedLimit }) => reachedLimit) ? ['The money for reviews ran out.'] : []),
    `${reviews.length - objections.length} of ${asked} approved, and the rule is ${rule}.`,
    ...objections.map(({ agent, reply }) => `${agent}: ${reply.reason ?? 'rejected it without a reason.'}`),
  ].join(' ');

  const objectionsSuffice = reason !== 'no_quorum' && !quorumIf(true).ok;
  return { kind: objectionsSuffice ? 'rejected' : 'unjudged', reason, detail };
}
