import { GENERAL } from '../names.js';
import type { Subtask } from '../task.js';
import { type DeliberationEvent, type Opened, type Request, requestsIn, sameRequest } from './events.js';
import type { Attempt, Deliberation, Minutes, Part } from './state.js';

const NO_MINUTES: Minutes = { asked: [], waiting: [], answers: [], absences: [] };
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
      return inMinutes({ ...state, announced: event.method === 'announce' }, event, ({ asked, waiting }) => ({
        asked: [...asked, event],
        waiting: [...waiting, ...requestsIn(event)],
      }));

    case 'answered':
      return inMinutes(
        event.method === 'plan' ? withSubtasks(state, event.reply.subtasks) : state,
        event,
        (minutes) => ({
          waiting: without(minutes.waiting, event),
          answers: [...minutes.answers, event],
        }),
      );

    case 'absent':
      return inMinutes(state, event, ({ waiting, absences }) => ({
        waiting: without(waiting, event),
        absences: [...absences, event],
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
      return inPart(state, event, () => ({ escalation: event }));

    case 'concluded':
      return { ...state, status: event.status };

    case 'learned':
      return { ...state, archived: true, learned: [...state.learned, ...event.entries] };

    case 'cancelled':
      return stop(state, { status: 'cancelled', by: event.by, note: event.note });

    case 'rejected':
      return stop(withRulingOnResult(state, event, 0), { status: 'failed', by: event.by, note: event.note });

    case 'approved':
      return inPart(reopen(withRulingOnResult(state, event, 1)), event, ({ escalation }) => ({
        escalation: undefined,
        order: escalation?.onApproval,
      }));

    case 'reassigned':
      return inPart(reopen(state), event, () => ({
        escalation: undefined,
        order: { kind: 'attempt', agent: event.agent },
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
function withRulingOnResult(state: Deliberation, about: About, truth: number): Deliberation {
  const held = state.parts.some(
    ({ subtask, escalation }) => subtask.id === about.subtask && escalation?.onApproval?.kind === 'commit',
  );
  return held ? inLastAttempt(state, about, { truth }) : state;
}

function without(waiting: readonly Request[], done: Request): Request[] {
  return waiting.filter((request) => !sameRequest(request, done));
}

function reopen(state: Deliberation): Deliberation {
  return { ...state, status: undefined, announced: false, archived: false };
}

function stop(state: Deliberation, stopped: Deliberation['stopped']): Deliberation {
  const parts = state.parts.map((part) => ({ ...part, waiting: [], escalation: undefined }));
  return { ...reopen(state), stopped, waiting: [], parts };
}
