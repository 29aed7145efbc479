import type { LedgerEntry } from '../ledger/entries.js';
import type { Method } from '../replies.js';
import type { Subtask, Task } from '../task.js';
import type {
  Absent,
  Answered,
  Asked,
  Barred,
  Elected,
  Escalated,
  Member,
  Opened,
  Request,
  Signature,
  Started,
  Status,
  Verdict,
} from './events.js';
import type { Run } from './runs.js';

/** What was asked and what came back, for the task as a whole or for one subtask. */
export interface Minutes {
  asked: readonly Asked[];
  waiting: readonly Request[];
  answers: readonly Answered[];
  absences: readonly Absent[];
  runs: readonly Run[];
}

export interface Attempt extends Started {
  verdict?: Verdict;
  /** The quality according to a person or a later report. */
  truth?: number;
  /** What a person decided about its held result. */
  ruling?: Signature & { kind: 'approved' | 'rejected'; at: number };
}

/** The progress of one subtask. */
export interface Part extends Minutes {
  subtask: Subtask;
  barred: readonly Barred[];
  election?: Elected;
  attempts: readonly Attempt[];
  escalation?: Escalated;
  /** A person's ruling that has yet to be carried out. */
  order?: Escalated['onApproval'] & { mayPassBudget?: boolean };
  leader?: string;
  committed: boolean;
}

export interface Deliberation extends Minutes {
  terms: Opened & { at: number };
  task: Task;
  parts: readonly Part[];
  now: number;
  /** Time since it opened, less the time spent waiting for a person. */
  activeMs: number;
  stopped?: Signature & { status: 'cancelled' | 'failed' };
  status?: Status;
  announced: boolean;
  /** Concluded, learned from and sealed. Only a person or a late outcome opens it again. */
  archived: boolean;
  learned: readonly LedgerEntry[];
}

type AnswerTo<Name extends Request['method']> = Extract<Answered, { method: Name }>;

export function answersTo<Name extends Request['method']>(
  { answers }: Minutes,
  method: Name,
  round?: number,
): AnswerTo<Name>[] {
  return answers.filter((answer): answer is AnswerTo<Name> => matches(answer, method, round));
}

export function absencesFrom({ absences }: Minutes, method: Request['method'], round?: number): Absent[] {
  return absences.filter((absence) => matches(absence, method, round));
}

export function findAsked({ asked }: Minutes, method: Request['method'], round?: number): Asked | undefined {
  return asked.find((each) => matches(each, method, round));
}

function matches(request: Request, method: Request['method'], round: number | undefined): boolean {
  return request.method === method && (round === undefined || request.round === round);
}

/** The attempts before `attempt` that count towards the round cap. One that the set-up kept from running does not. */
export function roundsUsed(part: Part, attempt = part.attempts.length + 1): number {
  const faults = absencesFrom(part, 'execute').filter(
    ({ setupFault, round = 0 }) => setupFault && round < attempt,
  );
  return attempt - 1 - faults.length;
}

/** Its provider refused it in this task, or before it and not long ago. */
export function isResting(state: Deliberation, agent: string): boolean {
  const record = answersTo(state, 'assess')[0]?.reply[0]?.records.find((each) => each.agent === agent);
  if ((record?.restsUntil ?? 0) > state.now) return true;

  return [state, ...state.parts].some(({ absences }) =>
    absences.some(
      (absence) =>
        absence.agent === agent && absence.fault && (absence.fault.resetsAt ?? Infinity) > state.now,
    ),
  );
}

export function membersWith({ terms }: Deliberation, method: Method): Member[] {
  return terms.members.filter(({ methods }) => methods.includes(method));
}

export function findPart({ parts }: Deliberation, subtask: string | undefined): Part | undefined {
  return parts.find((part) => part.subtask.id === subtask);
}

/** Every request that is still open. After a crash, these are made again. */
export function waitingIn(state: Deliberation): Request[] {
  return [state, ...state.parts].flatMap(({ waiting }) => waiting);
}

/** The latest attempt's output. For a question, that is the winning position. */
export function outputOf(state: Deliberation, part: Part): unknown {
  if (state.task.kind === 'task') return answersTo(part, 'execute', part.attempts.length)[0]?.reply.output;
  return answersTo(part, 'argue').findLast(({ agent }) => agent === part.leader)?.reply.text;
}

export function inputsOf(state: Deliberation, { subtask }: Part): Record<string, unknown> {
  const sources = state.parts.filter((part) => part.committed && subtask.dependsOn.includes(part.subtask.id));
  return Object.fromEntries(sources.map((part) => [part.subtask.id, outputOf(state, part)]));
}
