import type { Middleware } from '@anthropic-ai/sdk/core/middleware';
import type {
  ContentBlockParam,
  Message,
  MessageCreateParams,
  MessageParam,
  RawContentBlockDelta,
  RawMessageStreamEvent,
  ToolUnion,
} from '@anthropic-ai/sdk/resources/messages';
import { jsonIn } from '../../base/json.js';
import type { Capability } from '../../trails/trails.js';
import type { ModelReply } from './exchange.js';
import { answerIn, type Dialect, type Entry, textOf } from './history.js';
import { type AdapterOptions, checkOptions } from './options.js';
import { exchange, type WireApi } from './wire.js';

/** The part of a client that is used, so that any copy of the SDK fits. */
interface AnthropicClient {
  middleware: readonly unknown[];
  withOptions(options: object): this;
}

/** A copy of an Anthropic client whose messages, streamed or not, teach trails and carry their hints. */
export function withTrails<Client extends AnthropicClient>(client: Client, options: AdapterOptions): Client {
  checkOptions(options);

  const trails: Middleware = (request, next) =>
    exchange(options, messagesApi, request.url, request, async ({ body }) => {
      const hinted = { ...request, body };
      const response = await next(hinted);
      const lenient = (await isRefusedAsChanged(response)) && droppingStaleThinking(hinted);
      if (!lenient) return response;

      const { onWarning = console.warn } = options;
      onWarning('The history has changed since the model thought about it, so that thinking is dropped.');
      return next(lenient);
    });

  return client.withOptions({ middleware: [...client.middleware, trails] });
}

async function isRefusedAsChanged(response: Response): Promise<boolean> {
  return (
    response.status === 400 && (await response.clone().text()).includes('bound to a different conversation')
  );
}

/**
 * The last resort, for a hint that neither the store nor this process can give back. There is none where the caller
 * has chosen what a mismatch does, or has turned thinking off.
 */
function droppingStaleThinking(request: Parameters<Middleware>[0]): typeof request | undefined {
  const { thinking = { type: 'adaptive' }, ...body } = Object(jsonIn(String(request.body)));
  if (!body.messages || thinking.type === 'disabled' || thinking.block_binding) return undefined;

  const headers = new Headers(request.headers);
  headers.append('anthropic-beta', 'thinking-binding-controls-2026-08-01');

  const lenient = { ...thinking, block_binding: { prefix_mismatch_behavior: 'drop_block' } };
  return { ...request, headers, body: JSON.stringify({ ...body, thinking: lenient }) };
}

const dialect: Dialect<MessageParam> = {
  read({ role, content }) {
    const blocks = blocksOf(content);
    if (role === 'assistant') return entriesOf(blocks);
    if (role !== 'user') return [];

    // Text beside a tool's result steers the task in hand, and starts no other.
    const results = blocks.filter((block) => block.type === 'tool_result');
    if (results.length === 0) return [{ kind: 'prompt', text: textOf(blocks) }];

    return results.map(({ tool_use_id: id, content, is_error: isError }) => ({
      kind: 'result',
      id,
      output: textOf(content),
      isError,
    }));
  },

  // Always a block of its own: it then follows the caller's cache breakpoint, and reads alike once that has moved on.
  withHint: (message, text) => ({
    ...message,
    role: 'user',
    content: [...blocksOf(message.content), { type: 'text', text }],
  }),
};

/** In a beta thread, which the SDK's tool runner uses, the server holds the history. */
type Body = MessageCreateParams & { thread?: { previous_message_id?: string } | null };

const messagesApi: WireApi<Body, MessageParam, Message, RawMessageStreamEvent> = {
  path: '/v1/messages',
  dialect,
  withMessages: (body, messages) => ({ ...body, messages }),
  readReply,
  readStream,

  readRequest: ({ messages = [], tools = [], thread }) => ({
    messages,
    heldAs: thread?.previous_message_id,
    tools: tools.flatMap(asCapability),
  }),
};

function asCapability(tool: ToolUnion): Capability[] {
  if (!('name' in tool)) return [];
  if (!('input_schema' in tool)) return [{ id: tool.name }];

  return [{ id: tool.name, description: tool.description, inputSchema: tool.input_schema }];
}

function blocksOf(content: MessageParam['content']): ContentBlockParam[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

function entriesOf(blocks: readonly (ContentBlockParam | Message['content'][number])[]): Entry[] {
  const calls = blocks.filter((block) => block.type === 'tool_use');
  return [
    answerIn(blocks),
    ...calls.map(({ id, name, input }): Entry => ({ kind: 'call', id, name, args: input })),
  ];
}

function readReply({ id, content, usage, stop_reason }: Message): ModelReply | undefined {
  if (!stop_reason || stop_reason === 'pause_turn') return undefined;

  const cached = (usage.cache_read_input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0);
  return { id, entries: entriesOf(content), tokens: usage.input_tokens + cached + usage.output_tokens };
}

function readStream(events: RawMessageStreamEvent[]): ModelReply | undefined {
  const start = events.find((event) => event.type === 'message_start');
  const end = events.findLast((event) => event.type === 'message_delta');
  if (!start || !end) return undefined;

  const deltas = events.filter((event) => event.type === 'content_block_delta');
  const content = events
    .filter((event) => event.type === 'content_block_start')
    .map(({ index, content_block: block }) => {
      const whole = deltas
        .filter((each) => each.index === index)
        .map(({ delta }) => pieceOf(delta))
        .join('');
      if (block.type === 'thinking') return { ...block, signature: whole };
      return block.type === 'text' ? { ...block, text: whole } : { ...block, input: whole };
    });

  const counted = Object.fromEntries(Object.entries(end.usage).filter(([, count]) => count !== null));
  const usage = { ...start.message.usage, ...counted };
  return readReply({ ...start.message, content, usage, stop_reason: end.delta.stop_reason });
}

function pieceOf(delta: RawContentBlockDelta): string {
  if (delta.type === 'text_delta') return delta.text;
  if (delta.type === 'signature_delta') return delta.signature;
  return delta.type === 'input_json_delta' ? delta.partial_json : '';
}
