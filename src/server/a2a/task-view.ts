import { hash } from 'node:crypto';
import { Artifact, Message, Part, Role, type Task, TaskState, type TaskStatus } from '@a2a-js/sdk';
import { z } from 'zod';
import { partsOf } from '../../agents/a2a/extension.js';
import { fold } from '../../council/deliberation/apply.js';
import { type Decision, decisionOf, type SubtaskDecision } from '../../council/deliberation/decision.js';
import type { DeliberationEvent } from '../../council/deliberation/events.js';
import { contextOf } from './task-ids.js';

export const STATES: Record<Decision['status'], TaskState> = {
  running: TaskState.TASK_STATE_WORKING,
  committed: TaskState.TASK_STATE_COMPLETED,
  escalated: TaskState.TASK_STATE_INPUT_REQUIRED,
  failed: TaskState.TASK_STATE_FAILED,
  cancelled: TaskState.TASK_STATE_CANCELED,
};

/** How the record keeps a file that an A2A member made. */
const label = z.string().optional();
const fileSchema = z
  .strictObject({ raw: z.base64().optional(), url: label, filename: label, mediaType: label })
  .refine(({ raw, url, filename, mediaType }) => !raw !== !url && (filename || mediaType));

export function isOver({ status }: Task): boolean {
  return status?.state !== STATES.running && status?.state !== STATES.escalated;
}

/** A deliberation as an A2A task. Nothing else is stored about it. */
export function taskOf(events: readonly DeliberationEvent[], historyLength?: number): Task {
  const state = fold(events);
  const decision = decisionOf(state);
  const { id, task, subtasks } = decision;

  // Until it is archived, the result has no seal and has taught nothing.
  const status = state.archived ? decision.status : 'running';
  const words = status === 'running' ? undefined : endingOf(decision);

  return {
    id,
    contextId: contextOf(id),
    status: statusOf(id, STATES[status], state.now, words),
    artifacts: subtasks.filter((subtask) => subtask.status === 'committed').map(artifactOf),
    history: historyLength === 0 ? [] : [messageOf(id, Role.ROLE_USER, 'task', task.description)],
    metadata: undefined,
  };
}

export function statusOf(taskId: string, state: TaskState, at: number, words?: string): TaskStatus {
  return {
    state,
    timestamp: new Date(at).toISOString(),
    message: words === undefined ? undefined : messageOf(taskId, Role.ROLE_AGENT, `${at}`, words),
  };
}

function endingOf({ status, reason, detail }: Decision): string | undefined {
  if (status === 'committed') return undefined;

  const why = [reason, detail].filter(Boolean).join(': ');
  return status === 'escalated' ? `An operator must decide, and no message can (${why})` : why;
}

function artifactOf({ id, leader, output }: SubtaskDecision): Artifact {
  const parts = fileSchema.safeParse(output).success ? [Part.fromJSON(output)] : partsOf(output ?? '');
  return { ...Artifact.fromJSON({ artifactId: id, name: id, metadata: { leader } }), parts };
}

function messageOf(taskId: string, role: Role, key: string, text: string): Message {
  const messageId = hash('sha256', JSON.stringify([taskId, key, text])).slice(0, 32);
  return Message.fromJSON({ messageId, role, taskId, contextId: contextOf(taskId), parts: [{ text }] });
}
