import { FormicaryError, suggest } from '../../base/errors.js';
import { sameName } from '../names.js';
import type { Intervention, Signature } from './events.js';
import { answersTo, type Deliberation, findPart, type Part } from './state.js';

/** What a person asks for. The subtask may be left out where only one is possible. */
export type Wish = Signature & { subtaskId?: string; attempt?: number } & (
    | { type: 'cancelled' | 'approved' | 'rejected' }
    | { type: 'reassigned'; agent: string }
    | { type: 'outcome_reported'; quality: number }
  );

/** The event that grants `wish`, or nothing if it would change nothing. Throws where it cannot be granted. */
export function intervene(state: Deliberation, wish: Wish): Intervention | undefined {
  const signature = { by: wish.by, note: wish.note };

  switch (wish.type) {
    case 'cancelled': {
      const isOver = state.stopped || state.status === 'committed';
      return isOver ? undefined : { type: 'cancelled', ...signature };
    }

    case 'rejected':
      return { type: 'rejected', subtask: escalatedPart(state, wish).subtask.id, ...signature };

    case 'approved': {
      const { subtask, escalation } = escalatedPart(state, wish);
      if (escalation?.onApproval) return { type: 'approved', subtask: subtask.id, ...signature };

      const cause = `Subtask ${subtask.id} escalated as ${escalation?.reason}, with nothing to approve.`;
      throw new FormicaryError('nothing_to_approve', cause, 'Reassign or reject it.', {
        taskId: state.task.id,
      });
    }

    case 'reassigned': {
      const part = escalatedPart(state, wish);
      return {
        type: 'reassigned',
        subtask: part.subtask.id,
        agent: assignee(state, part, wish.agent),
        ...signature,
      };
    }

    case 'outcome_reported': {
      const judged = state.parts.filter(({ attempts }) => attempts.at(-1)?.verdict);
      const { subtask, attempts } = choosePart(state, judged, wish, 'has a result');
      if (attempts.at(-1)?.truth === wish.quality) return undefined;

      return { type: 'outcome_reported', subtask: subtask.id, quality: wish.quality, ...signature };
    }
  }
}

function escalatedPart(state: Deliberation, wish: Wish): Part {
  const escalated = state.parts.filter(({ escalation }) => escalation);
  return choosePart(state, escalated, wish, 'waits for a person');
}

function choosePart(
  state: Deliberation,
  possible: readonly Part[],
  { subtaskId, attempt }: Wish,
  quality: string,
): Part {
  const taskId = state.task.id;
  const idsOf = (parts: readonly Part[]) => parts.map(({ subtask }) => subtask.id);

  if (subtaskId !== undefined && !findPart(state, subtaskId)) {
    const cause = `Task ${taskId} has no subtask "${subtaskId}".`;
    throw new FormicaryError('unknown_subtask', cause, suggest(subtaskId, idsOf(state.parts)), { taskId });
  }

  const [part, another] = possible.filter(
    ({ subtask }) => subtaskId === undefined || subtask.id === subtaskId,
  );
  if (another) {
    const cause = `More than one subtask of ${taskId} ${quality}.`;
    throw new FormicaryError('subtask_needed', cause, `Name one: ${idsOf(possible).join(', ')}.`, { taskId });
  }
  if (part && attempt !== undefined && attempt !== part.attempts.length) {
    const cause = `The ruling is on attempt ${attempt} at ${part.subtask.id}, and the latest is ${part.attempts.length}.`;
    throw new FormicaryError(
      'stale_ruling',
      cause,
      'Look at the task again, and rule on what it holds now.',
      { taskId },
    );
  }
  if (part) return part;

  const cause = `No ${subtaskId === undefined ? '' : 'such '}subtask of ${taskId} ${quality}.`;
  throw new FormicaryError('wrong_state', cause, `The task is ${state.status ?? 'running'}.`, { taskId });
}

/** The members since the task opened. A question can only go to one that gave a position. */
export function assigneesFor(state: Deliberation, part: Part): string[] {
  const positions = answersTo(part, 'argue').map(({ agent }) => agent);
  return state.terms.members
    .map(({ id }) => id)
    .filter((id) => state.task.kind === 'task' || positions.includes(id));
}

function assignee(state: Deliberation, part: Part, name: string): string {
  const choices = assigneesFor(state, part);
  const agent = choices.find((id) => sameName(id, name));
  if (agent) return agent;

  const cause = `"${name}" took no part in ${state.task.id}.`;
  const remedy = choices.length > 0 ? suggest(name, choices) : 'Reject it, and submit it again.';
  throw new FormicaryError('unknown_agent', cause, remedy, { taskId: state.task.id, agent: name });
}
