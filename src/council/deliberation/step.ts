import { sameName } from '../names.js';
import { apply, begin } from './apply.js';
import { fund } from './budget.js';
import { contendersOf } from './contenders.js';
import {
  type Absent,
  type Answered,
  type Consequence,
  type DeliberationEvent,
  type Ignored,
  type Input,
  type Opened,
  sameRequest,
} from './events.js';
import { judge } from './judge.js';
import { newLessons } from './lessons.js';
import { negotiate } from './negotiate.js';
import { openRun } from './runs.js';
import { type Deliberation, findAsked, findPart, membersWith, type Part } from './state.js';
import { nextAttempt } from './succession.js';

/** The runner stores `events`, and only then performs the effects: the requests that are `waitingIn(state)`. */
export interface Transition {
  state: Deliberation;
  events: DeliberationEvent[];
}

export function open(opened: Opened & { at: number }): Transition {
  return advance(begin(opened), [opened]);
}

/** Pure. An intervention comes from `intervene`; any reply is safe to give, at any time. */
export function step(state: Deliberation, input: Exclude<Input, Opened> & { at: number }): Transition {
  if (input.type === 'metered' && !openRun((findPart(state, input.subtask) ?? state).runs, input))
    return { state, events: [] };

  const isReply = input.type === 'answered' || input.type === 'absent';
  const flaw = isReply ? flawIn(state, input) : undefined;

  // The seal covers every event, so nothing is noted after it.
  if (flaw?.unasked && state.archived) return { state, events: [] };

  const noted = flaw ? [{ ...flaw.note, at: input.at }] : [];
  const events = flaw?.unasked ? noted : [input, ...noted];
  return advance(events.reduce(apply, state), events);
}

function flawIn(
  state: Deliberation,
  reply: Answered | Absent,
): { note: Ignored; unasked: boolean } | undefined {
  const { method, agent, subtask, round } = reply;
  const note = (detail: string): Ignored => ({ type: 'ignored', method, agent, subtask, round, detail });
  const part = findPart(state, subtask);

  if (!(part ?? state).waiting.some((request) => sameRequest(request, reply))) {
    return { note: note('it came late, twice or unasked'), unasked: true };
  }

  const choice = reply.type === 'answered' && reply.method === 'vote' ? reply.reply?.for : undefined;
  if (
    part &&
    choice !== undefined &&
    !contendersOf(state, part).some(({ member }) => sameName(member.id, choice))
  ) {
    return { note: note(`${JSON.stringify(choice)} is no contender`), unasked: false };
  }
  return undefined;
}

/** Rules until there is nothing to do but wait. */
function advance(from: Deliberation, given: readonly DeliberationEvent[]): Transition {
  const events = [...given];
  let state = from;

  for (let consequences = next(state); consequences.length > 0; consequences = next(state)) {
    const timed = consequences.map((consequence) => ({ ...consequence, at: from.now }));
    events.push(...timed);
    state = timed.reduce(apply, state);
  }

  return { state, events };
}

/** Money is shared out last, once it is known what all the subtasks need. */
function next(state: Deliberation): Consequence[] {
  const rulings = rule(state);
  return rulings.length > 0 ? rulings : fund(state);
}

function rule(state: Deliberation): Consequence[] {
  if (state.archived || state.waiting.length > 0) return [];
  if (state.status) return [learn(state)];
  if (state.stopped) return [{ type: 'concluded', status: state.stopped.status }];

  const preparation = prepare(state);
  if (preparation.length > 0) return preparation;

  for (const part of state.parts) {
    const consequences = ruleOnPart(state, part);
    if (consequences.length > 0) return consequences;
  }

  if (state.parts.some(({ waiting }) => waiting.length > 0)) return [];
  return [
    {
      type: 'concluded',
      status: state.parts.every(({ committed }) => committed) ? 'committed' : 'escalated',
    },
  ];
}

/** Plan, then bid while the ledger is read: each once, for the task as a whole. */
function prepare(state: Deliberation): Consequence[] {
  const { task, policy } = state.terms;
  if (findAsked(state, 'assess')) return [];

  if (policy.planner && task.subtasks.length === 0 && !findAsked(state, 'plan')) {
    return [{ type: 'asked', method: 'plan', agents: [policy.planner] }];
  }

  const assess: Consequence = { type: 'asked', method: 'assess' };
  const bidders = task.kind === 'task' ? membersWith(state, 'bid').map(({ id }) => id) : [];
  return bidders.length > 0 ? [assess, { type: 'asked', method: 'bid', agents: bidders }] : [assess];
}

function ruleOnPart(state: Deliberation, part: Part): Consequence[] {
  if (part.committed || part.escalation || part.waiting.length > 0) return [];

  const attempt = part.attempts.at(-1);
  if (attempt && !attempt.verdict) return [judge(state, part, attempt)];

  if (attempt && (attempt.verdict?.kind === 'accepted' || part.order?.kind === 'commit')) {
    return [{ type: 'committed', subtask: part.subtask.id, leader: attempt.agent }];
  }

  if (!attempt && !part.election && !part.order) return negotiate(state, part);

  const inputsAreReady = part.subtask.dependsOn.every((id) => findPart(state, id)?.committed);
  return inputsAreReady ? nextAttempt(state, part) : [];
}

function learn(state: Deliberation): Consequence {
  if (state.terms.services.includes('announce') && !state.announced) {
    const earlier = state.asked.filter(({ method }) => method === 'announce');
    return { type: 'asked', method: 'announce', round: earlier.length + 1 };
  }
  return { type: 'learned', entries: newLessons(state) };
}
