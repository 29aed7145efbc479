import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Artifact, type Message, Role, TaskState, type TaskStatus } from '@a2a-js/sdk';
import {
  AgentEvent,
  type AgentExecutor,
  type ExecutionEventBus,
  type RequestContext,
} from '@a2a-js/sdk/server';
import { messageOf } from '../../base/errors.js';
import { validate } from '../../base/validate.js';
import { type Agent, AgentFailure, type ExecuteRequest } from '../../council/agent.js';
import { GENERAL } from '../../council/names.js';
import { replySchemas } from '../../council/replies.js';
import { executeOnce } from './executions.js';
import {
  type Answer,
  callSchemaFor,
  EXTENSION,
  isLong,
  type Method,
  newMessage,
  partsOf,
  textOf,
} from './extension.js';
import { progressOf } from './progress.js';

/** The key, in a call's context, of a signal that is aborted when the caller hangs up. */
export const HANG_UP = 'hangUp';

interface Performed {
  answer: Answer;
  text: string;
  output?: unknown;
}

/** Turns A2A messages into calls of an agent's methods. A message without the extension is work to execute. */
export class Executor implements AgentExecutor {
  readonly #agent: Agent;
  readonly #executeOnce: ReturnType<typeof executeOnce>;
  readonly #running = new Map<string, { stop: AbortController; ended: Promise<void> }>();

  constructor(agent: Agent) {
    this.#agent = agent;
    this.#executeOnce = executeOnce(agent);
  }

  async execute(context: RequestContext, bus: ExecutionEventBus): Promise<void> {
    const { taskId, contextId, task, userMessage } = context;
    const call = userMessage.metadata?.[EXTENSION];

    // An agent takes no second message, so its sender just waits for the task's end.
    if (task) {
      bus.publish(AgentEvent.task(task));
      return this.#running.get(taskId)?.ended;
    }
    if (call && !isLong(call.method)) {
      const { text, answer } = await this.#perform(
        context,
        context.context.state.get(HANG_UP) as AbortSignal,
      );
      return bus.publish(AgentEvent.message(newMessage(Role.ROLE_AGENT, text, answer, { contextId })));
    }

    const stop = new AbortController();
    const ended = this.#runTask(context, bus, stop.signal).finally(() => this.#running.delete(taskId));
    this.#running.set(taskId, { stop, ended });
    return ended;
  }

  async cancelTask(taskId: string): Promise<void> {
    this.#running.get(taskId)?.stop.abort();
  }

  cancelAll(): void {
    for (const { stop } of this.#running.values()) stop.abort();
  }

  /** A task outlives its caller's connection: only cancelling stops it. */
  async #runTask(context: RequestContext, bus: ExecutionEventBus, signal: AbortSignal): Promise<void> {
    const { taskId, contextId, userMessage } = context;
    const about = { taskId, contextId, metadata: undefined };
    const publish = (status: TaskStatus) => bus.publish(AgentEvent.statusUpdate({ ...about, status }));

    const status = statusOf(TaskState.TASK_STATE_WORKING);
    bus.publish(
      AgentEvent.task({
        id: taskId,
        contextId,
        status,
        artifacts: [],
        history: [userMessage],
        metadata: undefined,
      }),
    );

    const progress = progressOf((text, usage) => {
      const payload = userMessage.metadata?.[EXTENSION] && usage && { usage };
      publish(
        statusOf(
          TaskState.TASK_STATE_WORKING,
          newMessage(Role.ROLE_AGENT, text, payload, { taskId, contextId }),
        ),
      );
    });

    const outcome = await Promise.race([
      once(signal, 'abort').then(() => undefined),
      this.#perform(context, signal, progress.onEvent),
    ]).finally(progress.end);
    if (!outcome || signal.aborted) return publish(statusOf(TaskState.TASK_STATE_CANCELED));

    const { answer, text, output } = outcome;
    const parts = partsOf(output);
    if (parts.length > 0) {
      const artifact = { ...Artifact.fromJSON({ artifactId: randomUUID(), name: 'result' }), parts };
      bus.publish(AgentEvent.artifactUpdate({ ...about, artifact, append: false, lastChunk: true }));
    }

    const payload = userMessage.metadata?.[EXTENSION] && answer;
    const state = answer.failure ? TaskState.TASK_STATE_FAILED : TaskState.TASK_STATE_COMPLETED;
    publish(statusOf(state, newMessage(Role.ROLE_AGENT, text, payload, { taskId, contextId })));
  }

  async #perform(
    context: RequestContext,
    signal: AbortSignal,
    onEvent?: ExecuteRequest['onEvent'],
  ): Promise<Performed> {
    try {
      const { method, request } = this.#callIn(context);

      if (method === 'execute') {
        const result = await this.#executeOnce({ ...request, signal, onEvent } as ExecuteRequest);
        const { output, ...reply } = validate(replySchemas.execute, result, 'the result');
        return { answer: { reply }, text: 'Done.', output };
      }

      if (!this.#agent[method]) throw new Error(`This agent has no method ${method}.`);
      const reply = await this.#agent[method]({ ...request, signal, onEvent } as never);
      return { answer: JSON.parse(JSON.stringify({ reply })), text: 'Done.' };
    } catch (error) {
      return {
        answer: { failure: error instanceof AgentFailure ? error.details : {} },
        text: messageOf(error),
      };
    }
  }

  #callIn({ taskId, userMessage, context }: RequestContext): { method: Method; request: object } {
    const call: unknown = userMessage.metadata?.[EXTENSION];
    if (call) {
      context.addActivatedExtension(EXTENSION);
      return validate(callSchemaFor(call), call, 'the call');
    }

    const description = userMessage.parts.map((part) => textOf([part])).join('\n\n');
    if (!description.trim()) throw new Error('The message is empty. Say what to do.');

    const [skill = GENERAL, ...otherSkills] = this.#agent.skills;
    const subtask = { id: 'work', capability: otherSkills.length > 0 ? GENERAL : skill, dependsOn: [] };
    const request: Omit<ExecuteRequest, 'signal'> = {
      task: { id: taskId, kind: 'task', description, subtasks: [subtask] },
      subtask,
      attempt: 1,
      inputs: {},
      feedback: [],
      idempotencyKey: userMessage.messageId,
    };
    return { method: 'execute', request };
  }
}

function statusOf(state: TaskState, message?: Message): TaskStatus {
  return { state, message, timestamp: new Date().toISOString() };
}
