import { minuteOf } from '../../base/time.js';
import { allowanceFor, budgetObjection, timeLeft } from './budget.js';
import { bar, type Contender, contender, contendersOf } from './contenders.js';
import type { Consequence, Escalated, Started, Verdict } from './events.js';
import { nobodyToLead } from './negotiate.js';
import { rank, roundCap } from './ranking.js';
import { absencesFrom, answersTo, type Deliberation, isResting, type Part, roundsUsed } from './state.js';

/** Starts the next attempt at a subtask whose inputs are ready, or escalates where no attempt may follow. */
export function nextAttempt(state: Deliberation, part: Part): Consequence[] {
  if (part.order?.kind === 'attempt')
    return carryOutOrder(state, part, contender(state, part, part.order.agent));

  const line = lineOfSuccession(state, part);
  const verdict = part.attempts.at(-1)?.verdict;
  if (verdict && verdict.kind !== 'accepted' && !isWorthRetrying(state, part, verdict, line)) {
    return [escalateVerdict(state, part, verdict)];
  }

  // The spare round is for an agent that has not tried, or for nobody.
  const isSpare = roundsUsed(part) >= state.terms.policy.maxRounds;
  const eligible = isSpare ? line.filter((each) => isFresh(part, each)) : line;

  const [first] = eligible;
  if (!first) return [nobodyToLead(state, part)];

  const next = eligible.find((each) => !budgetObjection(state, part, planOf(each)));
  if (next)
    return [bar(state, part, next, 'execution') ?? { ...start(part, next), limitMs: timeLeft(state) }];

  if (isSpare && verdict && verdict.kind !== 'accepted') return [escalateVerdict(state, part, verdict)];
  return waitOrAskForMoney(state, part, first);
}

function waitOrAskForMoney(state: Deliberation, part: Part, wanted: Contender): Escalated[] {
  // What another subtask has under way may yet cost less than was set aside for it.
  if (state.parts.some(({ waiting }) => waiting.length > 0)) return [];

  const plan = planOf(wanted);
  const detail = budgetObjection(state, part, plan) ?? '';
  const onApproval = {
    kind: 'attempt',
    agent: plan.agent,
    allowanceUsd: allowanceFor(state, part, plan),
  } as const;
  return [{ type: 'escalated', subtask: part.subtask.id, reason: 'over_budget', detail, onApproval }];
}

/**
 * The elected leader first; after that the strongest of those who have had the fewest attempts. An agent that is
 * resting is asked only where there is nobody else.
 */
function lineOfSuccession(state: Deliberation, part: Part): Contender[] {
  const contenders = contendersOf(state, part);
  const ranking =
    part.attempts.length === 0 && part.election ? part.election.ranking : rank(state, part, contenders);

  const places = new Map(ranking.map(({ agent }, place) => [agent, place]));
  if (part.attempts.length === 0 && part.election) places.set(part.election.leader, -1);

  const faulty = absencesFrom(part, 'execute').filter(({ setupFault }) => setupFault);
  const place = ({ member }: Contender) => places.get(member.id) ?? ranking.length;
  const tries = ({ member }: Contender) => part.attempts.filter(({ agent }) => agent === member.id).length;

  const rests = ({ member }: Contender) => Number(isResting(state, member.id));

  return contenders
    .filter(({ member }) => !faulty.some(({ agent }) => agent === member.id))
    .sort((a, b) => rests(a) - rests(b) || tries(a) - tries(b) || place(a) - place(b));
}

type Refusal = Exclude<Verdict, { kind: 'accepted' }>;

function isWorthRetrying(
  state: Deliberation,
  part: Part,
  verdict: Refusal,
  line: readonly Contender[],
): boolean {
  // Doing the work again would not wake a reviewer, mend the check, find more money or stand in for a person.
  const resultAwaitsJudgement = verdict.kind === 'unjudged' && verdict.reason !== 'execution_failed';
  const cap = roundCap(
    state,
    line.some((each) => isFresh(part, each)),
  );
  const everyoneIsFaulty = line.length === 0 && part.barred.at(-1)?.moment !== 'execution';

  return roundsUsed(part) < cap && !resultAwaitsJudgement && !everyoneIsFaulty;
}

function escalateVerdict(state: Deliberation, part: Part, { reason, detail }: Refusal): Escalated {
  const escalation = { type: 'escalated', subtask: part.subtask.id, reason, detail } as const;
  const last = part.attempts.at(-1);

  if (answersTo(part, 'execute', last?.attempt).length > 0)
    return { ...escalation, onApproval: { kind: 'commit' } };
  if (last && reason === 'over_budget') {
    const allowanceUsd = allowanceFor(state, part, last);
    return { ...escalation, onApproval: { kind: 'attempt', agent: last.agent, allowanceUsd } };
  }

  const resetsAt = absencesFrom(part, 'execute', last?.attempt)[0]?.fault?.resetsAt;
  return resetsAt ? { ...escalation, detail: `${detail} (until ${minuteOf(resetsAt)})` } : escalation;
}

/** A person may pass the round cap, and a budget that they were asked about, but not the constitution. */
function carryOutOrder(state: Deliberation, part: Part, named: Contender): Consequence[] {
  const barred = bar(state, part, named, 'position') ?? bar(state, part, named, 'execution');
  if (barred) return [barred, nobodyToLead(state, { ...part, barred: [barred] })];

  const plan = planOf(named);
  if (part.order?.mayPassBudget)
    return [{ ...start(part, named), allowanceUsd: allowanceFor(state, part, plan) }];

  return budgetObjection(state, part, plan)
    ? waitOrAskForMoney(state, part, named)
    : [{ ...start(part, named), limitMs: timeLeft(state) }];
}

function isFresh({ attempts }: Part, { member }: Contender): boolean {
  return !attempts.some(({ agent }) => agent === member.id);
}

function planOf({ member, estimate }: Contender): Pick<Started, 'agent' | 'estimate'> {
  return { agent: member.id, estimate };
}

function start(part: Part, { member, estimate }: Contender): Started {
  return {
    type: 'started',
    subtask: part.subtask.id,
    attempt: part.attempts.length + 1,
    agent: member.id,
    estimate,
  };
}
