import { z } from 'zod';
import { FormicaryError, suggest } from '../base/errors.js';
import { constitutionSchema } from './constitution.js';
import { fold } from './deliberation/apply.js';
import { type Decision, decisionOf } from './deliberation/decision.js';
import {
  type Absent,
  type Answered,
  type DeliberationEvent,
  type Input,
  type Intervention,
  type Metered,
  type Opened,
  type Request,
  sameRequest,
} from './deliberation/events.js';
import { type Deliberation, findPart, inputsOf, waitingIn } from './deliberation/state.js';
import { open, step } from './deliberation/step.js';
import { canonicalJson } from './evidence/merkle.js';
import { sameName } from './names.js';
import { policySchema, resolvePolicy } from './policy.js';

export const whatIfSchema = z.strictObject({
  /** Laid over the policy that the task ran under. */
  policy: policySchema.default({}),
  /** In place of the one that it ran under. */
  constitution: constitutionSchema.optional(),
  /** Ids of the agents to leave out. */
  without: z.array(z.string()).default([]),
});

export type WhatIf = z.input<typeof whatIfSchema>;

export interface Replay {
  /** Without what was reported of its outcome later. */
  original: Decision;
  /** `running` where it stopped at something unknown. */
  replayed: Decision;
  events: DeliberationEvent[];
  /** What the replay needed to ask, and the record has no answer to. */
  unknown: Request[];
  /** The rulings of people that are not repeated, because the replay never puts the same question to them. */
  leftOut: DeliberationEvent[];
}

type Timed<Event> = Event & { at: number };
type Given = Timed<Exclude<Input, Opened>>;

/** An input from the record: where it stood there, and how it reads in the replay. */
interface Found {
  place: number;
  input: Given;
}

/** Rules again on the recorded answers and rulings. It calls no agent, and stores nothing. */
export function replay(log: readonly DeliberationEvent[], whatIf: z.output<typeof whatIfSchema>): Replay {
  const record = log.filter(({ type }) => type !== 'outcome_reported');
  const original = fold(record);
  const hasOwnBudget = whatIf.policy.budget !== undefined;

  let { state, events } = open(changedTerms(original, whatIf));
  const unused = new Map(record.entries());

  for (;;) {
    // The earliest first, so that a replay with no change keeps the recorded order.
    const next = firstThatFits(unused, (event, place) => {
      if (event.type === 'answered' || event.type === 'absent' || event.type === 'metered') {
        const wasCutByOldBudget = hasOwnBudget && event.type === 'absent' && event.reachedLimit;
        return wasCutByOldBudget ? undefined : asReply(original, state, event);
      }
      if (event.type === 'resumed' && !state.archived)
        return hasOwnBudget ? { ...event, budget: undefined } : event;
      return isRuling(event) && fits(event, () => fold(record.slice(0, place)), state) ? event : undefined;
    });
    if (!next) break;

    unused.delete(next.place);
    const taken = step(state, { ...next.input, at: Math.max(next.input.at, state.now) });
    state = taken.state;
    events = [...events, ...taken.events];
  }

  return {
    original: decisionOf(original),
    replayed: decisionOf(state),
    events,
    unknown: waitingIn(state),
    leftOut: [...unused.values()].filter(isRuling),
  };
}

function firstThatFits(
  events: ReadonlyMap<number, DeliberationEvent>,
  asInput: (event: DeliberationEvent, place: number) => Given | undefined,
): Found | undefined {
  for (const [place, event] of events) {
    const input = asInput(event, place);
    if (input) return { place, input };
  }
  return undefined;
}

function isRuling(event: DeliberationEvent): event is Timed<Intervention> {
  return ['approved', 'rejected', 'reassigned', 'cancelled'].includes(event.type);
}

/** A ruling is repeated only where the person would see what they saw then. */
function fits(ruling: Intervention, before: () => Deliberation, state: Deliberation): boolean {
  if (ruling.type === 'cancelled') return !state.stopped && state.status !== 'committed';

  const now = findPart(state, ruling.subtask);
  if (!now?.escalation) return false;

  const earlier = before();
  const then = findPart(earlier, ruling.subtask);
  const isSameAttempt = matchingAttempt(earlier, state, ruling) === then?.attempts.at(-1)?.attempt;
  if (ruling.type === 'reassigned')
    return isSameAttempt && state.terms.members.some(({ id }) => id === ruling.agent);

  const offer = now.escalation.onApproval;
  const seen = then?.escalation?.onApproval;

  if (offer?.kind === 'attempt') return seen?.kind === 'attempt' && seen.agent === offer.agent;
  return isSameAttempt && offer?.kind === seen?.kind;
}

function changedTerms({ terms }: Deliberation, whatIf: z.output<typeof whatIfSchema>): Deliberation['terms'] {
  const ids = terms.members.map(({ id }) => id);
  const stranger = whatIf.without.find((name) => !ids.some((id) => sameName(id, name)));
  if (stranger !== undefined) {
    const cause = `"${stranger}" took no part in ${terms.task.id}.`;
    throw new FormicaryError('unknown_agent', cause, suggest(stranger, ids), { agent: stranger });
  }

  const members = terms.members.filter(({ id }) => !whatIf.without.some((name) => sameName(id, name)));
  const policy = resolvePolicy(whatIf.policy, terms.policy);

  return {
    ...terms,
    task: { ...terms.task, budget: whatIf.policy.budget ?? terms.task.budget },
    members,
    policy: { ...policy, planner: members.find(({ id }) => id === policy.planner)?.id },
    constitution: whatIf.constitution ?? terms.constitution,
    services: terms.services.filter((service) => service === 'check'),
  };
}

/** The recorded reply or reading as an answer to a request that the replay has open, if it is one. */
function asReply(
  original: Deliberation,
  state: Deliberation,
  reply: Timed<Answered | Absent | Metered>,
): Given | undefined {
  const minutes = findPart(state, reply.subtask) ?? state;
  const request = minutes.waiting.find((each) => sameRequest(each, { ...reply, round: each.round }));
  if (!request) return undefined;

  const isAboutAnAttempt = ['execute', 'check', 'review'].includes(request.method);
  const round = isAboutAnAttempt ? matchingAttempt(original, state, request) : request.round;
  const isSameTask =
    request.method === 'plan' || canonicalJson(original.task.subtasks) === canonicalJson(state.task.subtasks);

  return round === reply.round && isSameTask ? { ...reply, round: request.round } : undefined;
}

/** The recorded attempt that stands for this one: the same agent's same try, on the same inputs. */
function matchingAttempt(
  original: Deliberation,
  state: Deliberation,
  { subtask }: Pick<Request, 'subtask'>,
): number | undefined {
  const then = findPart(original, subtask);
  const now = findPart(state, subtask);
  if (!then || !now || canonicalJson(inputsOf(original, then)) !== canonicalJson(inputsOf(state, now)))
    return undefined;

  const tries = now.attempts.filter(({ agent }) => agent === now.leader).length;
  return then.attempts.filter(({ agent }) => agent === now.leader)[tries - 1]?.attempt;
}
