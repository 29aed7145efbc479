import { z } from 'zod';
import { count } from '../../hosts/log-schemas.js';
import { usageFrom } from '../meter/usage.js';
import { type Conversation, callOf, type ModelReply, type Opening, type Step } from './conversation.js';
import { brokenOff } from './endpoint.js';

const INCOMPLETE: Record<string, ModelReply['stop']> = {
  max_output_tokens: 'output_limit',
  content_filter: 'refusal',
};
const ENDS = ['response.completed', 'response.incomplete', 'response.failed'];

/** Loose, because an item of reasoning must go back as it came. */
const itemSchema = z.looseObject({
  type: z.string(),
  content: z.array(z.looseObject({ text: z.string().optional(), refusal: z.string().optional() })).nullish(),
});

const responseSchema = z.object({
  output: z.array(itemSchema).nullish(),
  status: z.string().optional(),
  error: z.unknown().optional(),
  incomplete_details: z.object({ reason: z.string() }).nullish(),
  usage: z
    .object({
      input_tokens: count,
      output_tokens: count,
      total_tokens: count,
      input_tokens_details: z.object({ cached_tokens: count, cache_write_tokens: count }).nullish(),
    })
    .transform(({ input_tokens: prompt, output_tokens, total_tokens, input_tokens_details: cache }) =>
      usageFrom({
        prompt,
        cacheRead: cache?.cached_tokens,
        cacheWrite: cache?.cache_write_tokens,
        output: Math.max(output_tokens, total_tokens - prompt),
      }),
    )
    .nullish(),
});

const eventSchema = z.object({
  type: z.string(),
  delta: z.string().optional(),
  item: itemSchema.optional(),
  response: responseSchema.optional(),
});

type Item = z.output<typeof itemSchema>;

/** OpenAI's Responses API. Nothing is stored there, so each request holds the whole conversation. */
export function converse({ endpoint, system, prompt, tools, signal }: Opening): Conversation {
  const { key } = endpoint;
  const history: object[] = [{ role: 'user', content: prompt }];
  const functions = tools.map(({ id, description, inputSchema }) => ({
    type: 'function',
    name: id,
    description,
    parameters: inputSchema ?? { type: 'object', properties: {} },
    strict: false,
  }));

  return async ({ results, maxTokens, onWritten }) => {
    const added = results.map(({ id, ok, text }) => ({
      type: 'function_call_output',
      call_id: id,
      output: ok ? text : `Error: ${text}`,
    }));
    const request = {
      instructions: system,
      input: [...history, ...added],
      tools: functions.length > 0 ? functions : undefined,
      max_output_tokens: maxTokens,
      store: false,
      include: endpoint.needs.has('no_encrypted_reasoning') ? undefined : ['reasoning.encrypted_content'],
    };

    const events = endpoint.post(
      '/responses',
      request,
      key ? { authorization: `Bearer ${key}` } : {},
      signal,
    );
    const { items, ...reply } = await read(events, onWritten);

    history.push(...added, ...items);
    return reply;
  };
}

async function read(
  events: AsyncIterable<unknown>,
  onWritten: Step['onWritten'],
): Promise<ModelReply & { items: Item[] }> {
  const streamed: Item[] = [];
  let response: z.output<typeof responseSchema> | undefined;

  for await (const json of events) {
    if (Object(json).object === 'response') response = responseSchema.safeParse(json).data;

    const { type = '', delta, item, response: last } = eventSchema.safeParse(json).data ?? {};
    if (type === 'error') throw brokenOff(json);
    if (delta) onWritten?.(delta, type === 'response.output_text.delta' ? 'said' : 'other');
    if (item && type === 'response.output_item.done') streamed.push(item);
    if (ENDS.includes(type)) response = { status: type.replace('response.', ''), ...last };
  }
  if (!response) throw brokenOff('its reply is no response, or broke off before the end');
  if (response.status === 'failed') throw brokenOff(response.error ?? 'its reply ended with an error');

  const items = response.output?.length ? response.output : streamed;
  const parts = items.flatMap(({ type, content }) => (type === 'message' && content) || []);

  return {
    text: parts.map(({ text, refusal }) => text ?? refusal).join(''),
    calls: items
      .filter(({ type }) => type === 'function_call')
      .map((call) => callOf(String(call.call_id), String(call.name), String(call.arguments ?? ''))),
    usage: response.usage ?? undefined,
    stop: parts.some(({ refusal }) => refusal) ? 'refusal' : stopOf(response),
    items,
  };
}

function stopOf({
  status = 'completed',
  incomplete_details,
}: z.output<typeof responseSchema>): ModelReply['stop'] {
  const reason = incomplete_details?.reason ?? status;
  return reason === 'completed' ? 'finished' : (INCOMPLETE[reason] ?? { other: reason });
}
