import type { Call } from '../agent.js';
import { copyOf } from '../copy.js';
import type { Ballot, ElectionMethod, Path } from '../election/ballot.js';
import type { Task } from '../task.js';
import { contendersOf } from './contenders.js';
import type { Absent, Reason, Status, Verdict } from './events.js';
import { assigneesFor } from './interventions.js';
import { type Cost, costsOf, spentOn, totalOf } from './spending.js';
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
  /** A line for each time that an agent was paid, or may have been. */
  costs: Cost[];
  /** The sum of the lines. Missing where an attempt has no figure. */
  costUsd?: number;
  /** Some line has no figure, so `costUsd` is less than was spent. */
  isCostPartial?: boolean;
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
  /** Who approved or rejected its held result. That stands above the verdict. */
  ruling?: Attempt['ruling'];
  hint?: string;
  calls?: Call[];
  costUsd?: number;
  tokens?: number;
}

export interface Escalation {
  taskId: string;
  subtaskId: string;
  /** How many attempts the subtask has had. A ruling that names it is refused once there has been another. */
  attempt: number;
  /** Who made the last of them. */
  agent?: string;
  reason: Reason;
  detail: string;
  target: string;
  /** Agents that missed a turn at this subtask, or their bid. */
  absent: string[];
  /** The agents that it can be reassigned to. */
  assignees: string[];
  /** What approval would do. Missing where there is nothing to approve. */
  onApproval?:
    | { kind: 'commit'; output: unknown }
    | { kind: 'attempt'; agent: string; allowanceUsd?: number };
}

export type Absence = Pick<
  Absent,
  'agent' | 'method' | 'subtask' | 'why' | 'detail' | 'setupFault' | 'fault' | 'reachedLimit'
>;

/** A copy, so that what a caller does to it cannot reach the record. */
export function decisionOf(state: Deliberation): Decision {
  const escalations = state.parts.flatMap((part) => escalationOf(state, part) ?? []);
  const costs = costsOf(state);
  const absences = [state, ...state.parts].flatMap(({ absences }) => absences).filter(({ agent }) => agent);

  return copyOf({
    id: state.task.id,
    task: state.task,
    status: state.status ?? 'running',
    ...reasonOf(state, escalations),
    subtasks: state.parts.map((part) => subtaskDecisionOf(state, part)),
    escalations,
    absent: absences.map(({ agent, method, subtask, why, detail, setupFault, fault, reachedLimit }) => {
      return { agent, method, subtask, why, detail, setupFault, fault, reachedLimit };
    }),
    costs,
    ...totalOf(costs),
    isCostPartial: costs.some(({ costUsd }) => costUsd === undefined) || undefined,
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
    ruling: attempt.ruling,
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
    attempt: part.attempts.length,
    agent: part.attempts.at(-1)?.agent,
    reason,
    detail,
    target: state.terms.policy.escalationTarget,
    absent: [...new Set(absent)],
    assignees: assigneesFor(state, part),
    onApproval:
      onApproval?.kind === 'commit' ? { kind: 'commit', output: outputOf(state, part) } : onApproval,
  };
}

/** What a task delivers: the committed subtasks whose outputs no other consumes. */
export function finalsOf({ task, subtasks }: Decision): SubtaskDecision[] {
  const consumed = new Set(task.subtasks.flatMap(({ dependsOn }) => dependsOn));
  return subtasks.filter(({ id, status }) => status === 'committed' && !consumed.has(id));
}
