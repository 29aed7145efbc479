import type {
  AgentCard,
  CancelTaskRequest,
  GetTaskRequest,
  ListTasksRequest,
  Message,
  SendMessageRequest,
  StreamResponse,
  SubscribeToTaskRequest,
  Task,
} from '@a2a-js/sdk';
import {
  A2AError,
  ContentTypeNotSupportedError,
  PushNotificationNotSupportedError,
  RequestMalformedError,
  TaskNotCancelableError,
  TaskNotFoundError,
  UnsupportedOperationError,
} from '@a2a-js/sdk/errors';
import type { A2ARequestHandler } from '@a2a-js/sdk/server';
import { textOf } from '../../agents/a2a/extension.js';
import { FormicaryError, messageOf } from '../../base/errors.js';
import { GENERAL } from '../../council/names.js';
import { narrate } from '../../council/narrate.js';
import type { Call } from '../context.js';
import { followTask, untilAtRest } from '../follow-task.js';
import { requireRole } from '../guards.js';
import { councilHandlers } from '../handlers/council.js';
import { perform } from '../router.js';
import { listTasks } from './list-tasks.js';
import { senderOf, taskIdFor } from './task-ids.js';
import { isOver, STATES, statusOf, taskOf } from './task-view.js';

type Stream = AsyncGenerator<StreamResponse, void, undefined>;

/** The council as an A2A agent, for one request. Its tasks are views of the store. */
export class CouncilHandler implements A2ARequestHandler {
  /** What A2A has no error for, such as a missing role or a full queue. HTTP says it instead. */
  refusal: unknown;
  readonly #call: Call;
  readonly #card: AgentCard;

  constructor(call: Call, card: AgentCard) {
    this.#call = call;
    this.#card = card;
  }

  async getAgentCard(): Promise<AgentCard> {
    return this.#card;
  }

  sendMessage(request: SendMessageRequest): Promise<Task> {
    return this.#answer(async () => {
      const id = await this.#receive(request);

      if (!request.configuration?.returnImmediately) await untilAtRest(id, this.#call);
      return this.#read(id, request.configuration?.historyLength);
    });
  }

  async *sendMessageStream(request: SendMessageRequest): Stream {
    const task = await this.#answer(async () => {
      this.#call.feed.seat(this.#call.ended);
      return this.#read(await this.#receive(request), request.configuration?.historyLength);
    });
    yield* this.#updates(task, () => true);
  }

  /** Unlike a sender's stream, this one waits out an escalation. */
  async *resubscribe({ id }: SubscribeToTaskRequest): Stream {
    const task = await this.#answer(() => {
      this.#call.feed.seat(this.#call.ended);
      return this.#read(id);
    });
    if (isOver(task)) throw new UnsupportedOperationError(`Task ${id} is over. Read it with GetTask.`);

    yield* this.#updates(task, isOver);
  }

  getTask({ id, historyLength }: GetTaskRequest): Promise<Task> {
    return this.#answer(() => this.#read(id, historyLength));
  }

  listTasks(request: ListTasksRequest) {
    return this.#answer(() => listTasks(request, this.#call.council));
  }

  cancelTask({ id }: CancelTaskRequest): Promise<Task> {
    const { caller } = this.#call;

    return this.#answer(async () => {
      const task = await this.#read(id);
      requireRole(caller, senderOf(id) === caller.name ? 'agent' : 'operator');

      const status = isOver(task)
        ? undefined
        : (await councilHandlers.cancel({ taskId: id }, this.#call)).status;
      if (status === 'cancelled' || task.status?.state === STATES.cancelled) return this.#read(id);
      throw new TaskNotCancelableError(`Task ${id} is over.`);
    });
  }

  async getAuthenticatedExtendedAgentCard(): Promise<never> {
    throw new UnsupportedOperationError('The council has no extended card.');
  }

  createTaskPushNotificationConfig = refusePush;
  getTaskPushNotificationConfig = refusePush;
  listTaskPushNotificationConfigs = refusePush;
  deleteTaskPushNotificationConfig = refusePush;

  /** The id of the message's task. A message to a task that exists changes nothing in it. */
  async #receive({ message, configuration, metadata }: SendMessageRequest): Promise<string> {
    requireRole(this.#call.caller, 'agent');
    if (!message?.messageId) throw new RequestMalformedError('Give a message with a messageId.');
    if (configuration?.taskPushNotificationConfig) await refusePush();
    if (message.taskId) return this.#join(message);

    const description = descriptionIn(message);
    const id = taskIdFor(this.#call.caller.name, message, description);
    const capability = message.metadata?.skill ?? metadata?.skill ?? GENERAL;
    const subtasks = capability === GENERAL ? [] : [{ id: 'work', capability }];

    await perform('submit', { id, description, subtasks }, this.#call);
    return id;
  }

  async #join({ taskId, contextId }: Message): Promise<string> {
    const task = await this.#read(taskId);

    if (contextId && contextId !== task.contextId) {
      throw new RequestMalformedError(`Task ${taskId} belongs to another context.`);
    }
    if (isOver(task)) throw new UnsupportedOperationError(`Task ${taskId} is over. Start a new one.`);
    return taskId;
  }

  async #read(id: string, historyLength?: number): Promise<Task> {
    if (!id) throw new RequestMalformedError('Give the id of a task.');
    if (historyLength && historyLength < 0) throw new RequestMalformedError('historyLength is below 0.');

    return taskOf(await this.#call.council.trace(id), historyLength);
  }

  /** The task, then each step in words, then its results and its state whenever it comes to rest. */
  async *#updates(first: Task, isEnough: (task: Task) => boolean): Stream {
    const about = { taskId: first.id, contextId: first.contextId, metadata: undefined };
    const sent = new Set(first.artifacts.map(({ artifactId }) => artifactId));
    yield { payload: { $case: 'task', value: first } };

    try {
      for await (const progress of followTask(first.id, this.#call)) {
        if (progress.kind === 'event') {
          const line = narrate(progress.event);
          const status =
            line && statusOf(first.id, STATES.running, progress.event.at, `${line.verb}: ${line.text}`);
          if (status) yield { payload: { $case: 'statusUpdate', value: { ...about, status } } };
          continue;
        }

        const task = await this.#read(first.id);
        for (const artifact of task.artifacts.filter(({ artifactId }) => !sent.has(artifactId))) {
          sent.add(artifact.artifactId);
          yield {
            payload: {
              $case: 'artifactUpdate',
              value: { ...about, artifact, append: false, lastChunk: true },
            },
          };
        }
        yield { payload: { $case: 'statusUpdate', value: { ...about, status: task.status } } };
        if (isEnough(task)) return;
      }
    } catch (error) {
      // The caller sees a stream without an ending, and subscribes again.
      if (!(error instanceof FormicaryError))
        this.#call.log.warn({ err: error }, 'an A2A stream ended early');
    }
  }

  async #answer<Result>(work: () => Promise<Result>): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      const code = error instanceof FormicaryError && error.code;
      if (code === 'unknown_task') throw new TaskNotFoundError(messageOf(error));
      if (code === 'invalid_input') throw new RequestMalformedError(messageOf(error));

      if (!(error instanceof A2AError)) this.refusal = error;
      throw error;
    }
  }
}

function descriptionIn({ parts }: Message): string {
  if (parts.some(({ content }) => content?.$case === 'raw' || content?.$case === 'url')) {
    throw new ContentTypeNotSupportedError('The council takes text and data, and no files.');
  }
  return parts.map((part) => (part.content ? textOf([part]) : '')).join('\n\n');
}

/** The server calls no address that a request gave it. */
async function refusePush(): Promise<never> {
  throw new PushNotificationNotSupportedError('The council sends no push notifications.');
}
