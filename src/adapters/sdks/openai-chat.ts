import type {
  ChatCompletion,
  ChatCompletionChunk,
  ChatCompletionCreateParams,
  ChatCompletionMessageParam,
  ChatCompletionMessageToolCall,
} from 'openai/resources/chat/completions';
import type { ModelReply } from './exchange.js';
import { answerIn, appendHint, type Entry, type ToolCall, textOf } from './history.js';
import type { WireApi } from './wire.js';

export const chatApi: WireApi<
  ChatCompletionCreateParams,
  ChatCompletionMessageParam,
  ChatCompletion,
  ChatCompletionChunk
> = {
  path: '/chat/completions',
  dialect: {
    read,
    withHint: (message, hint) =>
      message.role === 'user' ? { ...message, content: appendHint(message.content, hint) } : message,
  },

  readRequest: ({ messages = [], tools }) => ({
    messages,
    tools: (tools ?? []).map((tool) => {
      if (tool.type === 'custom') return { id: tool.custom.name, description: tool.custom.description };

      const { name, description, parameters } = tool.function;
      return { id: name, description, inputSchema: parameters };
    }),
  }),
  withMessages: (body, messages) => ({ ...body, messages }),

  readReply: ({ choices: [choice], usage }) =>
    choice && { entries: read(choice.message), tokens: usage?.total_tokens },
  readStream,
};

function read(message: ChatCompletionMessageParam): Entry[] {
  switch (message.role) {
    case 'user':
      return [{ kind: 'prompt', text: textOf(message.content) }];
    case 'assistant':
      return [answerIn(message.content), ...(message.tool_calls ?? []).map(readCall)];
    case 'tool':
      return [{ kind: 'result', id: message.tool_call_id, output: textOf(message.content) }];
    default:
      return [];
  }
}

function readCall(call: ChatCompletionMessageToolCall): ToolCall {
  return call.type === 'custom'
    ? { kind: 'call', id: call.id, name: call.custom.name, args: {} }
    : { kind: 'call', id: call.id, name: call.function.name, args: call.function.arguments };
}

function readStream(chunks: ChatCompletionChunk[]): ModelReply | undefined {
  const choices = chunks.flatMap((chunk) => chunk.choices ?? []).filter(({ index }) => !index);
  if (!choices.some(({ finish_reason }) => finish_reason)) return undefined;

  const calls = new Map<number, ToolCall>();
  for (const { index, id, function: piece } of choices.flatMap(({ delta }) => delta?.tool_calls ?? [])) {
    const call = calls.get(index) ?? { kind: 'call', id: id ?? '', name: piece?.name ?? '', args: '' };
    calls.set(index, { ...call, args: `${call.args}${piece?.arguments ?? ''}` });
  }

  const text = choices.map(({ delta }) => delta?.content ?? '').join('');
  const tokens = chunks.findLast(({ usage }) => usage)?.usage?.total_tokens;
  return { entries: [answerIn(text), ...calls.values()], tokens };
}
