import { messageOf } from '../../base/errors.js';
import { jsonIn } from '../../base/json.js';
import type { Capability, Conversation } from '../../trails/trails.js';
import {
  type Dialect,
  type Entry,
  isFromModel,
  type Placed,
  readHistory,
  type ToolCall,
  type ToolResult,
} from './history.js';
import { HistoryHints } from './history-hints.js';
import type { AdapterOptions } from './options.js';
import { type Thread, Threads } from './threads.js';

const DEFAULT_TIMEOUT_MS = 5000;

export interface ModelRequest<Message> {
  messages: readonly Message[];
  tools: readonly Capability[];
  /** The id of a history that the model's server holds, in front of `messages`. */
  heldAs?: string | undefined;
}

export interface ModelReply {
  entries: Entry[];
  /** Input, cached or not, and output. */
  tokens?: number | undefined;
  /** The id by which a later request may continue from this reply. */
  id?: string | undefined;
}

/** One request to a model and its reply. Whatever goes wrong in trails, nothing here throws. */
export interface Exchange<Message> {
  /** The task that the latest user message belongs to. */
  taskId?: string | undefined;
  /** A copy of this conversation's messages, with every hint in place. */
  withHints(messages: readonly Message[]): Message[];
  /** A reply that asks for no tool is the answer to the user. */
  replied(read: () => ModelReply | undefined): Promise<void>;
  tell<Result>(event: (conversation: Conversation) => Promise<Result>): Promise<Result | undefined>;
}

/**
 * The core of every adapter. It reads the lifecycle off the requests: what follows the model's last words
 * is new, be it tool results or the user's next message. Sending a request twice changes nothing.
 */
export async function beginExchange<Message>(
  options: AdapterOptions,
  dialect: Dialect<Message>,
  read: () => ModelRequest<Message>,
): Promise<Exchange<Message>> {
  const request = await guarded(options, async () => placeInThread(options, dialect, read()));
  if (!request)
    return { withHints: (messages) => [...messages], replied: async () => {}, tell: async () => undefined };

  const { threads, thread, history, anchor, heldAs, conversation } = request;
  const hints = new HistoryHints(options, history);
  const reported = await guarded(options, () => reportRequest(request, hints, options));
  const settled = hints.settle();

  return {
    taskId: reported?.taskId,
    withHints: (all) => putBack(settled, readHistory(all, dialect, anchor), all, dialect),

    replied: (read) =>
      guarded(options, async () => {
        const reply = read();
        if (!reply) return;

        const latestPrompt = history.filter(({ kind }) => kind === 'prompt').slice(-1);
        threads.remember(thread, [...latestPrompt, ...reply.entries], [reply.id, heldAs]);
        hints.answered(reply.entries);

        // If the prompt was not stored, its answer would be taken for that of an earlier task.
        await Promise.all([hints.save(), reported && reportReply(reply, thread, conversation)]);
      }),

    tell: async (event) => reported && guarded(options, () => event(conversation)),
  };
}

type PlacedRequest = NonNullable<ReturnType<typeof placeInThread>>;

/** Asks nothing of the store. */
function placeInThread<Message>(
  options: AdapterOptions,
  dialect: Dialect<Message>,
  { messages, tools, heldAs }: ModelRequest<Message>,
) {
  const { trails, scope, user } = options;

  const threads = new Threads(options);
  const thread = threads.find(messages.flatMap(dialect.read), heldAs);
  const anchor = heldAs && (thread.latestReply ?? heldAs);
  const history = readHistory(messages, dialect, anchor);
  const fresh = history.slice(history.findLastIndex(isFromModel) + 1);

  // A server that holds the history may hold the tools too.
  const available = heldAs && tools.length === 0 ? (thread.tools ?? []) : tools.map(({ id }) => id);

  // With no tool to choose, this is a side request, such as for a title or a summary.
  if (available.length === 0 && !fresh.some(({ kind }) => kind === 'result')) return undefined;
  thread.tools = available;

  const conversation = trails.conversation({ id: thread.id, scope, user });
  return { threads, thread, conversation, history, fresh, anchor, heldAs, tools, available };
}

async function reportRequest(
  { thread, conversation, history, fresh, tools, available }: PlacedRequest,
  hints: HistoryHints,
  options: AdapterOptions,
): Promise<{ taskId: string | undefined }> {
  const turns = await conversation.turns();
  await hints.recall(turns);

  await options.trails.register(tools, { scope: options.scope });
  await reportResults(fresh, [...thread.awaited, ...history], conversation, options);

  const prompt = history.findLast((entry) => entry.kind === 'prompt');
  if (!prompt || !fresh.includes(prompt))
    return { taskId: turns.find(({ key }) => key === prompt?.key)?.taskId };

  const { taskId, hint } = await conversation.prompt({ text: prompt.text, key: prompt.key, available });
  hints.offer(prompt.key, hint);
  thread.tokens = undefined;

  await guarded(options, async () => options.onTurn?.({ conversation: thread.id, taskId, hint }));
  await hints.save();
  return { taskId };
}

async function reportResults(
  fresh: readonly Placed[],
  earlier: readonly Entry[],
  conversation: Conversation,
  { failed = looksFailed }: AdapterOptions,
): Promise<void> {
  for (const result of fresh.filter((entry) => entry.kind === 'result')) {
    const call = earlier.findLast(
      (entry): entry is ToolCall => entry.kind === 'call' && entry.id === result.id,
    );
    if (!call) continue;

    const ok = !(result.isError || failed({ tool: call.name, output: result.output }));
    await conversation.returned({ capability: call.name, callId: result.key, args: argumentsOf(call), ok });
  }
}

async function reportReply({ entries, tokens, id }: ModelReply, thread: Thread, conversation: Conversation) {
  const spent = tokens ? (thread.tokens ?? 0) + tokens : thread.tokens;
  const calls = entries.filter((entry) => entry.kind === 'call');

  thread.awaited = calls.map((call) => ({ ...call, args: argumentsOf(call) }));
  thread.latestReply = id;
  thread.tokens = calls.length > 0 ? spent : undefined;

  if (calls.length === 0) await conversation.delivered({ tokens: spent });
}

function putBack<Message>(
  hints: ReadonlyMap<string, string | undefined>,
  history: readonly Placed[],
  messages: readonly Message[],
  dialect: Dialect<Message>,
): Message[] {
  const prompts = history.filter(({ kind }) => kind === 'prompt');
  const hintAt = new Map(prompts.map(({ index, key }) => [index, hints.get(key)]));

  return messages.map((message, index) => {
    const hint = hintAt.get(index);
    return hint ? dialect.withHint(message, hint) : message;
  });
}

function argumentsOf({ args }: ToolCall): unknown {
  return typeof args === 'string' ? jsonIn(args) : args;
}

/** Some APIs have no way to flag a failed call, so tools say it in one of two usual ways. */
function looksFailed({ output }: Pick<ToolResult, 'output'>): boolean {
  const { error, isError } = Object(output.startsWith('{') && jsonIn(output));
  return Boolean(error || isError) || /^\w*error:/i.test(output);
}

/** A fault or a hang in trails costs a warning, never the user's call. */
async function guarded<Result>(
  options: AdapterOptions,
  work: () => Promise<Result>,
): Promise<Result | undefined> {
  const { timeoutMs = DEFAULT_TIMEOUT_MS, onWarning = console.warn } = options;

  let timer: NodeJS.Timeout | undefined;
  const tooSlow = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`There was no answer in ${timeoutMs} ms.`)), timeoutMs);
  });

  try {
    return await Promise.race([work(), tooSlow]);
  } catch (error) {
    onWarning(`Formicary's trails failed, and the call goes on without them: ${messageOf(error)}`);
    return undefined;
  } finally {
    clearTimeout(timer);
  }
}
