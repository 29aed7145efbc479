import { z } from 'zod';
import { NO_USAGE } from '../meter/usage.js';
import { type Conversation, callOf, type ModelReply, type Opening, type Step } from './conversation.js';
import { brokenOff } from './endpoint.js';

const STOPS: Record<string, ModelReply['stop']> = {
  end_turn: 'finished',
  stop_sequence: 'finished',
  tool_use: 'finished',
  max_tokens: 'output_limit',
  model_context_window_exceeded: 'context_limit',
  refusal: 'refusal',
};

const CACHED = { cache_control: { type: 'ephemeral' } };

const tokens = z.number().nullish();
const usageSchema = z.object({
  input_tokens: tokens,
  cache_read_input_tokens: tokens,
  cache_creation_input_tokens: tokens,
  output_tokens: tokens,
});

/** Loose, because a block of thinking must go back as it came. */
const blockSchema = z.looseObject({ type: z.string() });
const messageSchema = z.object({
  content: z.array(blockSchema).default([]),
  stop_reason: z.string().nullish(),
  usage: usageSchema.optional(),
});

const eventSchema = z.discriminatedUnion('type', [
  messageSchema.extend({ type: z.literal('message') }),
  z.object({ type: z.literal('message_start'), message: messageSchema }),
  z.object({ type: z.literal('content_block_start'), index: z.int(), content_block: blockSchema }),
  z.object({
    type: z.literal('content_block_delta'),
    index: z.int(),
    delta: z.record(z.string(), z.unknown()),
  }),
  z.object({ type: z.literal('message_delta'), delta: messageSchema, usage: usageSchema.optional() }),
]);

type Block = z.output<typeof blockSchema>;

/** Anthropic's messages. */
export function converse({ endpoint, system, prompt, tools, signal }: Opening): Conversation {
  const history: object[] = [];
  const headers = { 'anthropic-version': '2023-06-01', ...(endpoint.key && { 'x-api-key': endpoint.key }) };
  const offered = tools.map(({ id, description, inputSchema }) => ({
    name: id,
    description,
    input_schema: { ...inputSchema, type: 'object' },
  }));

  return async ({ results, maxTokens = endpoint.outputCeiling, onWritten }) => {
    const added: object[] =
      history.length === 0
        ? [{ type: 'text', text: prompt }]
        : results.map(({ id, ok, text }) => ({
            type: 'tool_result',
            tool_use_id: id,
            content: text,
            is_error: !ok,
          }));
    // Keeping a prompt costs extra, which pays only where tools lead to further calls.
    const marked = offered.length > 0 ? added.with(-1, { ...added.at(-1), ...CACHED }) : added;

    const request = {
      max_tokens: maxTokens,
      system,
      messages: [...history, { role: 'user', content: marked }],
      tools: offered.length > 0 ? offered : undefined,
    };
    const { blocks, ...reply } = await read(
      endpoint.post('/v1/messages', request, headers, signal),
      onWritten,
    );

    history.push({ role: 'user', content: added }, { role: 'assistant', content: blocks });
    return reply;
  };
}

async function read(
  events: AsyncIterable<unknown>,
  onWritten: Step['onWritten'],
): Promise<ModelReply & { blocks: Block[] }> {
  const blocks = new Map<number, Block>();
  let usage: ModelReply['usage'];
  let stop: string | null | undefined;

  function take({ content, stop_reason, usage: counted }: z.output<typeof messageSchema>): void {
    for (const [index, block] of content.entries()) blocks.set(index, block);
    stop ??= stop_reason;
    if (!counted) return;

    const before = usage ?? NO_USAGE;
    usage = {
      input: counted.input_tokens || before.input,
      cacheRead: counted.cache_read_input_tokens || before.cacheRead,
      cacheWrite: counted.cache_creation_input_tokens || before.cacheWrite,
      output: counted.output_tokens || before.output,
    };
  }

  for await (const json of events) {
    const event = eventSchema.safeParse(json).data;

    if (event?.type === 'message') take(event);
    if (event?.type === 'message_start') take(event.message);
    if (event?.type === 'message_delta') take({ ...event.delta, usage: event.usage });
    if (event?.type === 'content_block_start') blocks.set(event.index, event.content_block);
    if (event?.type === 'content_block_delta') extend(blocks.get(event.index), event.delta, onWritten);
  }
  if (!stop) throw brokenOff('its reply broke off before the end');

  const whole = [...blocks.values()].filter(({ text }) => text !== '');
  const callIn = ({ id, name, input, partial_json: json }: Block) =>
    callOf(String(id), String(name), String(json || JSON.stringify(input ?? {})));

  return {
    text: whole.map(({ text }) => text ?? '').join(''),
    calls: whole.filter(({ type }) => type === 'tool_use').map(callIn),
    usage,
    stop: STOPS[stop] ?? { other: stop },
    blocks: whole.map((block) =>
      block.type === 'tool_use'
        ? { ...block, partial_json: undefined, input: callIn(block).args ?? {} }
        : block,
    ),
  };
}

/** Each kind of delta adds to the field of the same name: text, thinking, signature or partial_json. */
function extend(
  block: Block | undefined,
  delta: Record<string, unknown>,
  onWritten: Step['onWritten'],
): void {
  for (const [field, piece] of Object.entries(delta)) {
    if (!block || field === 'type' || typeof piece !== 'string') continue;

    block[field] = `${block[field] ?? ''}${piece}`;
    onWritten?.(piece, field === 'text' ? 'said' : 'other');
  }
}
