import type {
  Response,
  ResponseCreateParams,
  ResponseInputItem,
  ResponseOutputItem,
  ResponseStreamEvent,
} from 'openai/resources/responses/responses';
import type { ModelReply } from './exchange.js';
import { answerIn, appendHint, type Entry, textOf } from './history.js';
import type { WireApi } from './wire.js';

export const responsesApi: WireApi<ResponseCreateParams, ResponseInputItem, Response, ResponseStreamEvent> = {
  path: '/responses',
  dialect: {
    read,
    withHint: (item, hint) =>
      'content' in item
        ? ({ ...item, content: appendHint(item.content, hint, 'input_text') } as ResponseInputItem)
        : item,
  },

  readRequest: ({ input = [], tools = [], previous_response_id: previous, conversation }) => ({
    messages: typeof input === 'string' ? [{ role: 'user', content: input }] : input,
    heldAs: previous ?? (typeof conversation === 'string' ? conversation : conversation?.id),
    tools: tools.flatMap((tool) => {
      if (tool.type !== 'function' && tool.type !== 'custom') return [];

      const inputSchema = tool.type === 'function' ? (tool.parameters ?? undefined) : undefined;
      return { id: tool.name, description: tool.description ?? undefined, inputSchema };
    }),
  }),
  withMessages: (body, input) => ({ ...body, input }),

  readReply,
  readStream(events) {
    const end = events.find((event) => event.type === 'response.completed');
    return end && readReply(end.response);
  },
};

function read(item: ResponseInputItem | ResponseOutputItem): Entry[] {
  if ('role' in item && 'content' in item) {
    if (item.role === 'user') return [{ kind: 'prompt', text: textOf(item.content) }];
    return item.role === 'assistant' ? [answerIn(item.content)] : [];
  }

  switch (item.type) {
    case 'function_call':
      return [{ kind: 'call', id: item.call_id, name: item.name, args: item.arguments }];
    case 'custom_tool_call':
      return [{ kind: 'call', id: item.call_id, name: item.name, args: {} }];
    case 'function_call_output':
    case 'custom_tool_call_output':
      return [{ kind: 'result', id: item.call_id, output: textOf(item.output) }];
    default:
      return [];
  }
}

function readReply({ id, status, output, usage }: Response): ModelReply | undefined {
  return status === 'completed'
    ? { id, entries: output.flatMap(read), tokens: usage?.total_tokens }
    : undefined;
}
