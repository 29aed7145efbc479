import type { BaseChatModel, BindToolsInput } from '@langchain/core/language_models/chat_models';
import {
  AIMessage,
  type BaseMessage,
  type BaseMessageLike,
  coerceMessageLikeToMessage,
  HumanMessage,
  ToolMessage,
} from '@langchain/core/messages';
import { type Runnable, RunnableLambda } from '@langchain/core/runnables';
import { convertToOpenAIFunction, isLangChainTool } from '@langchain/core/utils/function_calling';
import type { AgentMiddleware } from 'langchain';
import { FormicaryError } from '../../base/errors.js';
import type { Capability } from '../../trails/trails.js';
import { beginExchange } from './exchange.js';
import { answerIn, appendHint, type Dialect, type Entry, textOf } from './history.js';
import { type AdapterOptions, checkOptions } from './options.js';

/** Middleware for `createAgent`. Unless one is given, the conversation is the run's `thread_id`. */
export function trailsMiddleware(options: AdapterOptions): AgentMiddleware {
  checkOptions(options);

  return {
    name: 'FormicaryTrails',
    wrapModelCall: (request, handler) =>
      ask(
        inThread(options, request.runtime.configurable),
        request.messages,
        request.tools,
        async (messages) => handler({ ...request, messages }),
      ),
  };
}

/** For a node of your own LangGraph graph: use it in place of `model.bindTools(tools)`. */
export function withTrails(
  model: BaseChatModel,
  { tools, ...options }: AdapterOptions & { tools: BindToolsInput[] },
): Runnable<BaseMessageLike[], AIMessage> {
  checkOptions(options);

  const bound = model.bindTools?.(tools);
  if (!bound) {
    throw new FormicaryError(
      'invalid_input',
      'This model cannot bind tools.',
      'Give a chat model with none bound yet.',
    );
  }

  return RunnableLambda.from((history: BaseMessageLike[], config) =>
    ask(inThread(options, config.configurable), history, tools, (messages) => bound.invoke(messages, config)),
  );
}

function inThread(
  options: AdapterOptions,
  configurable: { thread_id?: unknown } | undefined,
): AdapterOptions {
  return { ...options, conversation: options.conversation ?? configurable?.thread_id?.toString() };
}

async function ask<Reply extends AIMessage>(
  options: AdapterOptions,
  history: readonly BaseMessageLike[],
  tools: readonly unknown[],
  send: (messages: BaseMessage[]) => Promise<Reply>,
): Promise<Reply> {
  const messages = history.map(coerceMessageLikeToMessage);
  const exchange = await beginExchange(options, dialect, () => ({
    messages,
    tools: tools.flatMap(asCapability),
  }));
  const reply = await send(exchange.withHints(messages));

  // With a response format, the handler gives the structured answer in place of a message.
  await exchange.replied(() => ({
    entries: AIMessage.isInstance(reply) ? dialect.read(reply) : [],
    tokens: reply.usage_metadata?.total_tokens,
  }));
  return reply;
}

function asCapability(tool: unknown): Capability[] {
  if (!isLangChainTool(tool)) return [];

  const { name, description, parameters } = convertToOpenAIFunction(tool);
  return [{ id: name, description, inputSchema: { ...parameters } }];
}

const dialect: Dialect<BaseMessage> = {
  read(message): Entry[] {
    if (HumanMessage.isInstance(message)) return [{ kind: 'prompt', text: textOf(message.content) }];

    if (ToolMessage.isInstance(message)) {
      const isError = message.status === 'error';
      return [{ kind: 'result', id: message.tool_call_id, output: textOf(message.content), isError }];
    }
    if (!AIMessage.isInstance(message)) return [];

    const calls = (message.tool_calls ?? []).map(
      ({ id = '', name, args }): Entry => ({ kind: 'call', id, name, args }),
    );
    return [answerIn(message.content), ...calls];
  },

  withHint: ({ id, name, content, additional_kwargs, response_metadata }, hint) =>
    new HumanMessage({ id, name, additional_kwargs, response_metadata, content: appendHint(content, hint) }),
};
