import { setTimeout as sleep } from 'node:timers/promises';
import { type Message, SendMessageRequest, type Task, TaskState, taskStateToJSON } from '@a2a-js/sdk';
import { type Client, ServiceParameters, withA2AExtensions } from '@a2a-js/sdk/client';
import { messageOf } from '../../base/errors.js';
import { validate } from '../../base/validate.js';
import { type AgentEvent, AgentFailure, type BidRequest } from '../../council/agent.js';
import { answerSchema, EXTENSION, outputOf, progressSchema, textOf } from './extension.js';

const FIRST_POLL_MS = 5;
const SLOWEST_POLL_MS = 1000;
const MAX_MISSED_POLLS = 3;
/** How long an aborted exchange goes on, to learn its task's id and then to cancel it. */
const GRACE_MS = 1000;

const UNDER_WAY = [TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING];

type Follower = Pick<BidRequest, 'signal' | 'onEvent'>;

export interface Exchanged {
  /** The extension's reply, if there is one. */
  reply: unknown;
  output: unknown;
}

/** Sends one message and follows it to its end. A task that is left unfinished is cancelled. */
export async function exchange(
  client: Client,
  message: Message,
  { signal, onEvent, isLong }: Follower & { isLong: boolean },
): Promise<Exchanged> {
  signal.throwIfAborted();

  const configuration = { returnImmediately: isLong, historyLength: 0 };
  const answer = await client.sendMessage(
    { ...SendMessageRequest.fromJSON({ configuration }), message },
    {
      signal: isLong ? delayed(signal) : signal,
      serviceParameters: message.extensions.length
        ? ServiceParameters.create(withA2AExtensions(EXTENSION))
        : {},
    },
  );
  if ('messageId' in answer) return read(answer, outputOf(answer.parts));

  const task = await follow(client, answer, { signal, onEvent }).catch(async (error: unknown) => {
    await cancel(client, answer);
    throw error;
  });
  if (task.status?.state === TaskState.TASK_STATE_COMPLETED) return read(task.status.message, resultOf(task));

  throw await giveUp(client, task);
}

async function follow(client: Client, first: Task, { signal, onEvent }: Follower): Promise<Task> {
  let task = first;
  let wait = FIRST_POLL_MS;
  let misses = 0;
  let told = '';

  while (task.status && UNDER_WAY.includes(task.status.state)) {
    const { message } = task.status;
    if (message && JSON.stringify(message) !== told) for (const event of eventsIn(message)) onEvent?.(event);
    told = JSON.stringify(message);

    await sleep(wait, undefined, { signal });
    wait = Math.min(SLOWEST_POLL_MS, wait * (misses ? 4 : 1.3));

    try {
      task = await client.getTask({ tenant: '', id: task.id, historyLength: 0 }, { signal });
      misses = 0;
    } catch (error) {
      if (++misses > MAX_MISSED_POLLS) throw new Error(`It was lost while working: ${messageOf(error)}`);
    }
  }
  return task;
}

/** What a working task's status says, and with the extension what it has spent. */
function eventsIn({ parts, metadata }: Message): AgentEvent[] {
  const text = textOf(parts);
  const usage = progressSchema.safeParse(metadata?.[EXTENSION]).data?.usage;

  return [
    ...(text ? [{ kind: 'text' as const, text }] : []),
    ...(usage ? [{ kind: 'usage' as const, ...usage }] : []),
  ];
}

function resultOf({ artifacts, status }: Task): unknown {
  if (artifacts.length === 0) {
    const isPlain = !status?.message?.metadata?.[EXTENSION];
    return isPlain ? outputOf(status?.message?.parts ?? []) : null;
  }

  const outputs = artifacts.map(({ parts }) => outputOf(parts));
  if (outputs.length === 1) return outputs[0];
  return outputs.every((output) => typeof output === 'string') ? outputs.join('\n\n') : outputs;
}

function read(message: Message | undefined, output: unknown): Exchanged {
  const { reply, failure } = answerIn(message);
  if (failure) throw new AgentFailure(textOf(message?.parts), failure);

  return { reply: reply ?? undefined, output };
}

/** Nobody is there to answer a task that waits for input or a login, so that is a failure too. */
async function giveUp(client: Client, task: Task): Promise<AgentFailure> {
  const { state = TaskState.TASK_STATE_UNSPECIFIED, message } = task.status ?? {};
  const needsLogin = state === TaskState.TASK_STATE_AUTH_REQUIRED;
  if (needsLogin || state === TaskState.TASK_STATE_INPUT_REQUIRED) await cancel(client, task);

  const { failure } = answerIn(message);
  const said = textOf(message?.parts);
  if (failure) return new AgentFailure(said, failure);

  const ending = taskStateToJSON(state).replace('TASK_STATE_', '').replace('_', ' ').toLowerCase();
  return new AgentFailure(`Its task ended as "${ending}"${said ? `: ${said}` : '.'}`, {
    setupFault: needsLogin,
  });
}

function answerIn(message: Message | undefined) {
  return validate(answerSchema, message?.metadata?.[EXTENSION] ?? {}, "the agent's answer");
}

async function cancel(client: Client, { id }: Task): Promise<void> {
  const signal = AbortSignal.timeout(GRACE_MS);
  // The task may have just ended, or the agent may be gone. The caller already has its error.
  await client.cancelTask({ tenant: '', id, metadata: undefined }, { signal }).catch(() => {});
}

function delayed(signal: AbortSignal): AbortSignal {
  const later = new AbortController();
  signal.addEventListener('abort', () => setTimeout(() => later.abort(signal.reason), GRACE_MS).unref());
  return later.signal;
}
