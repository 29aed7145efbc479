import { GENERAL } from '../names.js';
import type { Subtask } from '../task.js';
import {
  type Absent,
  type DeliberationEvent,
  type Opened,
  type Request,
  type Resumed,
  requestsIn,
  type Signature,
  sameRequest,
} from './events.js';
import {
  interrupted,
  type Run,
  repeated,
  withAbsence,
  withAnswer,
  withAsked,
  withFunds,
  withoutRun,
  withReading,
} from './runs.js';
import type { Attempt, Deliberation, Minutes, Part } from './state.js';

const NO_MINUTES: Minutes = { asked: [], waiting: [], answers: [], absences: [], runs: [] };
const WHOLE_TASK: Subtask = { id: 'work', capability: GENERAL, dependsOn: [] };

/** The state that a stored log leads to. It rules on nothing, so it holds for a log of any release. */
export function fold([opened, ...rest]: readonly DeliberationEvent[]): Deliberation {
  if (opened?.type !== 'opened') throw new Error('A deliberation begins with its opened event.');
  return rest.reduce(apply, begin(opened));
}

export function begin(opened: Opened & { at: number }): Deliberation {
  const blank = {
    ...NO_MINUTES,
    terms: opened,
    task: opened.task,
    parts: [],
    now: opened.at,
    activeMs: 0,
    announced: false,
    archived: false,
    learned: [],
  };
  return withSubtasks(blank, opened.task.subtasks.length > 0 ? opened.task.subtasks : [WHOLE_TASK]);
}

export function apply(before: Deliberation, event: DeliberationEvent): Deliberation {
  const elapsed = before.archived ? 0 : Math.max(0, event.at - before.now);
  const state = { ...before, now: event.at, activeMs: before.activeMs + elapsed };

  switch (event.type) {
    case 'opened':
    case 'ignored':
      return state;

    case 'asked':
      return inMinutes(
        { ...state, announced: event.method === 'announce' },
        event,
        ({ asked, waiting, runs }) => ({
          asked: [...asked, event],
          waiting: [...waiting, ...requestsIn(event)],
          runs: withAsked(runs, event),
        }),
      );

    case 'funded':
      return inMinutes(state, event, ({ runs }) => ({ runs: withFunds(runs, event) }));

    case 'unfunded': {
      const absence: Absent = { ...event, type: 'absent', why: 'error', reachedLimit: true };
      return inMinutes(state, event, ({ waiting, absences, runs }) => ({
        waiting: without(waiting, event),
        absences: [...absences, absence],
        runs: withoutRun(runs, event),
      }));
    }

    case 'metered':
      return inMinutes(state, event, ({ runs }) => ({ runs: withReading(runs, event) }));

    case 'resumed':
      return resume(state, event);

    case 'answered':
      return inMinutes(
        event.method === 'plan' ? withSubtasks(state, event.reply.subtasks) : state,
        event,
        (minutes) => ({
          waiting: without(minutes.waiting, event),
          answers: [...minutes.answers, event],
          runs: withAnswer(minutes.runs, event),
        }),
      );

    case 'absent':
      return inMinutes(state, event, ({ waiting, absences, runs }) => ({
        waiting: without(waiting, event),
        absences: [...absences, event],
        runs: withAbsence(runs, event),
      }));

    case 'barred':
      return inPart(state, event, ({ barred }) => ({ barred: [...barred, event], order: undefined }));

    case 'elected':
      return inPart(state, event, () => ({ election: event, leader: event.leader }));

    case 'started':
      return inPart(state, event, ({ attempts }) => ({
        attempts: [...attempts, event],
        leader: event.agent,
        order: undefined,
      }));

    case 'judged':
      return inLastAttempt(state, event, { verdict: event.verdict });

    case 'committed':
      return inPart(state, event, () => ({ committed: true, order: undefined }));

    case 'escalated':
      return inPart(state, event, () => ({ escalation: event, order: undefined }));

    case 'concluded':
      return { ...state, status: event.status };

    case 'learned':
      return { ...state, archived: true, learned: [...state.learned, ...event.entries] };

    case 'cancelled':
      return stop(state, { status: 'cancelled', by: event.by, note: event.note });

    case 'rejected':
      return stop(withRulingOnResult(state, event, 'rejected'), {
        status: 'failed',
        by: event.by,
        note: event.note,
      });

    case 'approved':
      return inPart(reopen(withRulingOnResult(state, event, 'approved')), event, ({ escalation }) => ({
        escalation: undefined,
        order: escalation?.onApproval && {
          ...escalation.onApproval,
          mayPassBudget: escalation.reason === 'over_budget',
        },
      }));

    case 'reassigned':
      return inPart(reopen(state), event, ({ escalation }) => ({
        escalation: undefined,
        order: { kind: 'attempt', agent: event.agent, mayPassBudget: escalation?.reason === 'over_budget' },
      }));

    case 'outcome_reported':
      return inLastAttempt({ ...state, announced: false, archived: false }, event, { truth: event.quality });
  }
}

type About = Pick<Request, 'subtask'>;

function withSubtasks(
  state: Deliberation,
  given: readonly (Omit<Subtask, 'dependsOn'> & Partial<Subtask>)[],
): Deliberation {
  const subtasks = given.map((subtask) => ({ ...subtask, dependsOn: subtask.dependsOn ?? [] }));
  const parts = subtasks.map((subtask) => ({
    ...NO_MINUTES,
    subtask,
    barred: [],
    attempts: [],
    committed: false,
  }));
  return { ...state, task: { ...state.task, subtasks }, parts };
}

function inPart(
  state: Deliberation,
  { subtask }: About,
  change: (part: Part) => Partial<Part>,
): Deliberation {
  const parts = state.parts.map((part) =>
    part.subtask.id === subtask ? { ...part, ...change(part) } : part,
  );
  return { ...state, parts };
}

function inMinutes(
  state: Deliberation,
  about: About,
  change: (minutes: Minutes) => Partial<Minutes>,
): Deliberation {
  return about.subtask === undefined ? { ...state, ...change(state) } : inPart(state, about, change);
}

function inLastAttempt(state: Deliberation, about: About, change: Partial<Attempt>): Deliberation {
  return inPart(state, about, ({ attempts }) => ({
    attempts: attempts.map((attempt) => (attempt === attempts.at(-1) ? { ...attempt, ...change } : attempt)),
  }));
}

/** A person who rules on a held result has told the truth about it. One who rules on a limit has not. */
function withRulingOnResult(
  state: Deliberation,
  about: About & Signature,
  kind: 'approved' | 'rejected',
): Deliberation {
  const held = state.parts.some(
    ({ subtask, escalation }) => subtask.id === about.subtask && escalation?.onApproval?.kind === 'commit',
  );
  const ruling = { kind, by: about.by, note: about.note, at: state.now };
  return held ? inLastAttempt(state, about, { truth: kind === 'approved' ? 1 : 0, ruling }) : state;
}

/** A lower budget also takes back what was granted under the old one. */
function resume(state: Deliberation, { budget = state.task.budget }: Resumed): Deliberation {
  const isLower = (budget?.usd ?? Infinity) < (state.task.budget?.usd ?? Infinity);
  const goesOn = ({ agent, method }: Run) =>
    !isLower &&
    method === 'execute' &&
    state.terms.members.some(({ id, actsOnce }) => id === agent && actsOnce);

  const parts = state.parts.map((part) => ({
    ...part,
    runs: repeated(part.runs, goesOn),
    attempts: isLower
      ? part.attempts.map((attempt) => ({ ...attempt, allowanceUsd: undefined }))
      : part.attempts,
  }));
  return { ...state, task: { ...state.task, budget }, runs: repeated(state.runs, goesOn), parts };
}

function without(waiting: readonly Request[], done: Request): Request[] {
  return waiting.filter((request) => !sameRequest(request, done));
}

function reopen(state: Deliberation): Deliberation {
  return { ...state, status: undefined, announced: false, archived: false };
}

function stop(state: Deliberation, stopped: Deliberation['stopped']): Deliberation {
  const parts = state.parts.map((part) => ({
    ...part,
    waiting: [],
    runs: interrupted(part.runs),
    escalation: undefined,
  }));
  return { ...reopen(state), stopped, waiting: [], runs: interrupted(state.runs), parts };
}
