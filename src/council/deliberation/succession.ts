import { bar, type Contender, contender, contendersOf, rank } from './contenders.js';
import type { Consequence, Escalated, Started, Verdict } from './events.js';
import { nobodyToLead } from './negotiate.js';
import { budgetObjection, timeLeft } from './spending.js';
import { absencesFrom, answersTo, type Deliberation, type Part } from './state.js';

/** Starts the next attempt at a subtask whose inputs are ready, or escalates where no attempt may follow. */
export function nextAttempt(state: Deliberation, part: Part): Consequence[] {
  if (part.order?.kind === 'attempt')
    return carryOutOrder(state, part, contender(state, part, part.order.agent));

  const line = lineOfSuccession(state, part);
  const verdict = part.attempts.at(-1)?.verdict;
  if (verdict && verdict.kind !== 'accepted' && !isWorthRetrying(state, part, verdict, line)) {
    return [escalateVerdict(part, verdict)];
  }

  const [first] = line;
  if (!first) return [nobodyToLead(state, part)];

  const next = line.find(({ estimate }) => !budgetObjection(state, estimate));
  if (next)
    return [bar(state, part, next, 'execution') ?? { ...start(part, next), limitMs: timeLeft(state) }];

  // A running attempt may yet cost less than was set aside for it.
  if (state.parts.some(({ waiting }) => waiting.some(({ method }) => method === 'execute'))) return [];

  const detail = budgetObjection(state, first.estimate) ?? '';
  const onApproval = { kind: 'attempt', agent: first.member.id } as const;
  return [{ type: 'escalated', subtask: part.subtask.id, reason: 'over_budget', detail, onApproval }];
}

/** The elected leader first; after that the strongest of those who have had the fewest attempts. */
function lineOfSuccession(state: Deliberation, part: Part): Contender[] {
  const contenders = contendersOf(state, part);
  const ranking =
    part.attempts.length === 0 && part.election ? part.election.ranking : rank(state, part, contenders);

  const places = new Map(ranking.map(({ agent }, place) => [agent, place]));
  if (part.attempts.length === 0 && part.election) places.set(part.election.leader, -1);

  const faulty = absencesFrom(part, 'execute').filter(({ setupFault }) => setupFault);
  const place = ({ member }: Contender) => places.get(member.id) ?? ranking.length;
  const tries = ({ member }: Contender) => part.attempts.filter(({ agent }) => agent === member.id).length;

  return contenders
    .filter(({ member }) => !faulty.some(({ agent }) => agent === member.id))
    .sort((a, b) => tries(a) - tries(b) || place(a) - place(b));
}

type Refusal = Exclude<Verdict, { kind: 'accepted' }>;

function isWorthRetrying(
  state: Deliberation,
  part: Part,
  verdict: Refusal,
  line: readonly Contender[],
): boolean {
  // Doing the work again would not wake a reviewer, mend the check or stand in for a person.
  const resultAwaitsJudgement = verdict.kind === 'unjudged' && verdict.reason !== 'execution_failed';
  const everyoneIsFaulty = line.length === 0 && part.barred.at(-1)?.moment !== 'execution';

  return part.attempts.length < state.terms.policy.maxRounds && !resultAwaitsJudgement && !everyoneIsFaulty;
}

function escalateVerdict(part: Part, { reason, detail }: Refusal): Escalated {
  const hasResult = answersTo(part, 'execute', part.attempts.length).length > 0;
  const onApproval = hasResult ? ({ kind: 'commit' } as const) : undefined;
  return { type: 'escalated', subtask: part.subtask.id, reason, detail, onApproval };
}

/** A person may pass the round cap and the budget, but not the constitution. */
function carryOutOrder(state: Deliberation, part: Part, named: Contender): Consequence[] {
  const barred = bar(state, part, named, 'position') ?? bar(state, part, named, 'execution');
  if (!barred) return [start(part, named)];

  return [barred, nobodyToLead(state, { ...part, barred: [barred] })];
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
