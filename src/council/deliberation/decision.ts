import type { Call } from '../agent.js';
import { copyOf } from '../copy.js';
import type { Ballot, ElectionMethod, Path } from '../election/ballot.js';
import type { Task } from '../task.js';
import { contendersOf } from './contenders.js';
import type { Absent, Reason, Status, Verdict } from './events.js';
import { knownSpending, spentOn } from './spending.js';
import { type Attempt, absencesFrom, answersTo, type Deliberation, outputOf, type Part } from './state.js';

export interface Decision {
  id: string;
  task: Task;
  /** `submit` and `ask` never resolve with `running`. */
  status: Status | 'running';
  /** Why it is not committed. */
  reason?: Reason | 'rejected' | 'cancelled';
  detail?: string;
  subtasks: SubtaskDecision[];
  escalations: Escalation[];
  /** Every turn that an agent missed. */
  absent: Absence[];
  /** Missing where an attempt did not report it. */
  costUsd?: number;
  tokens?: number;
}

export interface SubtaskDecision {
  id: string;
  capability: string;
  status: 'committed' | 'escalated' | 'open';
  leader?: string;
  /** The other contenders, strongest first. */
  support: string[];
  /** Only once it is committed. */
  output?: unknown;
  election?: { leader: string; method: ElectionMethod; path: Path; dissent: Ballot[] };
  attempts: AttemptSummary[];
}

export interface AttemptSummary {
  agent: string;
  idempotencyKey: string;
  verdict?: Verdict;
  /** Its quality according to a person or a later report. */
  truth?: number;
  hint?: string;
  calls?: Call[];
  costUsd?: number;
  tokens?: number;
}

export interface Escalation {
  taskId: string;
  subtaskId: string;
  reason: Reason;
  detail: string;
  target: string;
  /** Agents that missed a turn at this subtask, or their bid. */
  absent: string[];
  /** What approval would do. Missing where there is nothing to approve. */
  onApproval?: { kind: 'commit'; output: unknown } | { kind: 'attempt'; agent: string };
}

export type Absence = Pick<Absent, 'agent' | 'method' | 'subtask' | 'why' | 'detail' | 'setupFault'>;

/** A copy, so that what a caller does to it cannot reach the record. */
export function decisionOf(state: Deliberation): Decision {
  const escalations = state.parts.flatMap((part) => escalationOf(state, part) ?? []);
  const { usd, tokens } = knownSpending(state);
  const absences = [state, ...state.parts].flatMap(({ absences }) => absences).filter(({ agent }) => agent);

  return copyOf({
    id: state.task.id,
    task: state.task,
    status: state.status ?? 'running',
    ...reasonOf(state, escalations),
    subtasks: state.parts.map((part) => subtaskDecisionOf(state, part)),
    escalations,
    absent: absences.map(({ agent, method, subtask, why, detail, setupFault }) => {
      return { agent, method, subtask, why, detail, setupFault };
    }),
    costUsd: usd,
    tokens,
  });
}

export function idempotencyKey(state: Deliberation, part: Part, attempt: number): string {
  return `${state.terms.nonce}.${state.parts.indexOf(part) + 1}.${attempt}`;
}

function reasonOf(
  { stopped }: Deliberation,
  [first]: readonly Escalation[],
): Pick<Decision, 'reason' | 'detail'> {
  if (stopped)
    return { reason: stopped.status === 'failed' ? 'rejected' : 'cancelled', detail: stopped.note };
  return first ? { reason: first.reason, detail: first.detail } : {};
}

function subtaskDecisionOf(state: Deliberation, part: Part): SubtaskDecision {
  const { subtask, leader, election, committed, escalation } = part;
  const runnersUp =
    election?.ranking.map(({ agent }) => agent) ?? contendersOf(state, part).map(({ member }) => member.id);

  return {
    id: subtask.id,
    capability: subtask.capability,
    status: committed ? 'committed' : escalation ? 'escalated' : 'open',
    leader,
    support: leader ? runnersUp.filter((agent) => agent !== leader) : [],
    output: committed ? outputOf(state, part) : undefined,
    election: election && {
      leader: election.leader,
      method: election.method,
      path: election.path,
      dissent: election.dissent,
    },
    attempts: part.attempts.map((attempt) => summaryOf(state, part, attempt)),
  };
}

function summaryOf(state: Deliberation, part: Part, attempt: Attempt): AttemptSummary {
  const round = attempt.attempt;
  const result = answersTo(part, 'execute', round)[0]?.reply ?? absencesFrom(part, 'execute', round)[0];

  return {
    agent: attempt.agent,
    idempotencyKey: idempotencyKey(state, part, round),
    verdict: attempt.verdict,
    truth: attempt.truth,
    hint: answersTo(part, 'hint', round)[0]?.reply ?? undefined,
    calls: result?.calls,
    ...spentOn(part, attempt),
  };
}

function escalationOf(state: Deliberation, part: Part): Escalation | undefined {
  if (!part.escalation) return undefined;

  const { reason, detail, onApproval } = part.escalation;
  const absent = [...state.absences, ...part.absences].flatMap(({ agent }) => agent ?? []);

  return {
    taskId: state.task.id,
    subtaskId: part.subtask.id,
    reason,
    detail,
    target: state.terms.policy.escalationTarget,
    absent: [...new Set(absent)],
    onApproval:
      onApproval?.kind === 'commit' ? { kind: 'commit', output: outputOf(state, part) } : onApproval,
  };
}

/** What a task delivers: the committed subtasks whose outputs no other consumes. */
export function finalsOf({ task, subtasks }: Decision): SubtaskDecision[] {
  const consumed = new Set(task.subtasks.flatMap(({ dependsOn }) => dependsOn));
  return subtasks.filter(({ id, status }) => status === 'committed' && !consumed.has(id));
}
