import { z } from 'zod';
import { FormicaryError, suggest } from '../base/errors.js';
import { constitutionSchema } from './constitution.js';
import { fold } from './deliberation/apply.js';
import { type Decision, decisionOf } from './deliberation/decision.js';
import {
  type Absent,
  type Answered,
  type DeliberationEvent,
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
  /** Up to the first time that it came to rest, since a replay asks no person. */
  original: Decision;
  /** `running` where it stopped at something unknown. */
  replayed: Decision;
  events: DeliberationEvent[];
  /** What the replay needed to ask, and the record has no answer to. */
  unknown: Request[];
}

/** Rules again on the recorded answers. It calls no agent, and stores nothing. */
export function replay(log: readonly DeliberationEvent[], whatIf: z.output<typeof whatIfSchema>): Replay {
  const end = log.findIndex(({ type }) => type === 'concluded');
  const record = end < 0 ? log : log.slice(0, end + 1);
  const original = fold(record);

  let { state, events } = open(changedTerms(original, whatIf));
  const replies = record.filter((event) => event.type === 'answered' || event.type === 'absent');

  for (;;) {
    // The earliest first, so that a replay with no change keeps the recorded order.
    const [next] = waitingIn(state)
      .flatMap((request) => recordedReply(original, replies, state, request) ?? [])
      .sort((a, b) => a.place - b.place);
    if (!next) break;

    const taken = step(state, { ...next.reply, at: Math.max(next.reply.at, state.now) });
    state = taken.state;
    events = [...events, ...taken.events];
  }

  return { original: decisionOf(original), replayed: decisionOf(state), events, unknown: waitingIn(state) };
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

type Reply = (Answered | Absent) & { at: number };

function recordedReply(
  original: Deliberation,
  replies: readonly Reply[],
  state: Deliberation,
  request: Request,
): { place: number; reply: Reply } | undefined {
  const isAboutAnAttempt = ['execute', 'check', 'review'].includes(request.method);
  const round = isAboutAnAttempt ? matchingAttempt(original, state, request) : request.round;
  const isSameTask =
    request.method === 'plan' || canonicalJson(original.task.subtasks) === canonicalJson(state.task.subtasks);

  const place = replies.findIndex((reply) => sameRequest(reply, { ...request, round }));
  const reply = replies[place];
  return reply && isSameTask ? { place, reply: { ...reply, round: request.round } } : undefined;
}

/** The recorded attempt that stands for this one: the same agent's same try, on the same inputs. */
function matchingAttempt(
  original: Deliberation,
  state: Deliberation,
  { subtask }: Request,
): number | undefined {
  const then = findPart(original, subtask);
  const now = findPart(state, subtask);
  if (!then || !now || canonicalJson(inputsOf(original, then)) !== canonicalJson(inputsOf(state, now)))
    return undefined;

  const tries = now.attempts.filter(({ agent }) => agent === now.leader).length;
  return then.attempts.filter(({ agent }) => agent === now.leader)[tries - 1]?.attempt;
}
