import { seededRandom, shuffled } from '../../base/random.js';
import type { Position } from '../agent.js';
import { copyOf } from '../copy.js';
import { contendersOf } from '../deliberation/contenders.js';
import { idempotencyKey } from '../deliberation/decision.js';
import type { Request } from '../deliberation/events.js';
import {
  answersTo,
  type Deliberation,
  findPart,
  inputsOf,
  outputOf,
  type Part,
} from '../deliberation/state.js';

/** What the one who is asked gets to see, as a copy of its own. */
export function briefingFor(state: Deliberation, request: Request): object {
  return copyOf({ task: state.task, ...particulars(state, request) });
}

function particulars(state: Deliberation, request: Request): object {
  const { method, round: attempt = 1 } = request;
  const part = findPart(state, request.subtask);

  if (method === 'plan')
    return { capabilities: [...new Set(state.terms.members.flatMap(({ skills }) => skills))] };
  if (!part) return {};

  const { subtask, leader } = part;
  if (method === 'argue' || method === 'vote')
    return { subtask, positions: positionsFor(state, part, request) };
  if (method === 'hint') return { subtask, idempotencyKey: idempotencyKey(state, part, attempt) };

  const work = { subtask, attempt, inputs: inputsOf(state, part) };
  if (method === 'review') return { ...work, output: outputOf(state, part) };
  if (method === 'check') return { ...work, output: outputOf(state, part), leader };

  return {
    ...work,
    hint: answersTo(part, 'hint', attempt)[0]?.reply ?? undefined,
    feedback: part.attempts.flatMap(({ verdict }) => (verdict?.kind === 'rejected' ? [verdict.detail] : [])),
    idempotencyKey: idempotencyKey(state, part, attempt),
  };
}

/** Each agent sees its own order, since models favour whichever option comes first. */
function positionsFor(
  state: Deliberation,
  part: Part,
  { method, round = 1, agent = '' }: Request,
): Position[] {
  // An exchange shows only the exchanges before it, also when a restart repeats part of one.
  const isEarlier = (answer: Request) => method === 'vote' || (answer.round ?? 0) < round;
  const positions = contendersOf(state, { ...part, answers: part.answers.filter(isEarlier) }).map(
    ({ position }) => position,
  );

  return shuffled(positions, seededRandom(state.terms.seed, state.task.id, part.subtask.id, agent));
}
