import { z } from 'zod';
import { entryIn } from '../../base/collections.js';
import { count } from '../../hosts/log-schemas.js';
import { usageFrom } from '../meter/usage.js';
import { type Conversation, callOf, type ModelReply, type Opening, type Step } from './conversation.js';
import { brokenOff } from './endpoint.js';

const STOPS: Record<string, ModelReply['stop']> = {
  stop: 'finished',
  eos: 'finished',
  tool_calls: 'finished',
  function_call: 'finished',
  length: 'output_limit',
  model_length: 'context_limit',
  content_filter: 'refusal',
};

const text = z.string().nullish().catch(undefined);

const deltaSchema = z.object({
  content: text,
  refusal: text,
  reasoning_content: text,
  tool_calls: z
    .array(
      z.object({
        index: z.int().nullish(),
        id: text,
        function: z.object({ name: text, arguments: text }).nullish(),
        extra_content: z.unknown().optional(),
      }),
    )
    .nullish(),
});

const chunkSchema = z.object({
  choices: z
    .array(
      z.object({
        delta: deltaSchema.nullish(),
        message: deltaSchema.nullish(),
        finish_reason: text,
        error: z.unknown().optional(),
      }),
    )
    .nullish(),
  usage: z
    .object({
      prompt_tokens: count,
      completion_tokens: count,
      total_tokens: count,
      prompt_tokens_details: z.object({ cached_tokens: count, cache_write_tokens: count }).nullish(),
    })
    .transform(({ prompt_tokens: prompt, completion_tokens, total_tokens, prompt_tokens_details: cache }) =>
      usageFrom({
        prompt,
        cacheRead: cache?.cached_tokens,
        cacheWrite: cache?.cache_write_tokens,
        // Some providers count reasoning in the total alone.
        output: Math.max(completion_tokens, total_tokens - prompt),
      }),
    )
    .nullish(),
});

interface FunctionCall {
  id: string;
  type: 'function';
  function: { name: string; arguments: string };
  extra_content?: unknown;
}

/** Chat completions, which is the API that compatible servers share. */
export function converse({ endpoint, system, prompt, tools, signal }: Opening): Conversation {
  const { needs, key } = endpoint;
  const history: object[] = [
    { role: 'system', content: system },
    { role: 'user', content: prompt },
  ];
  const functions = tools.map(({ id, description, inputSchema }) => ({
    type: 'function',
    function: { name: id, description, parameters: inputSchema },
  }));

  return async ({ results, maxTokens, onWritten }) => {
    const added = results.map(({ id, ok, text }) => ({
      role: 'tool',
      tool_call_id: id,
      content: ok ? text : `Error: ${text}`,
    }));
    const request = {
      messages: [...history, ...added],
      tools: functions.length > 0 ? functions : undefined,
      // OpenAI has retired the name that other servers still expect, and some of those ignore the new one.
      [needs.has('max_completion_tokens') ? 'max_completion_tokens' : 'max_tokens']: maxTokens,
      stream_options: needs.has('no_stream_options') ? undefined : { include_usage: true },
      reasoning_effort: needs.has('no_reasoning') && functions.length > 0 ? 'none' : undefined,
    };

    const events = endpoint.post(
      '/chat/completions',
      request,
      key ? { authorization: `Bearer ${key}` } : {},
      signal,
    );
    const { message, ...reply } = await read(events, onWritten);

    history.push(...added, message);
    return reply;
  };
}

async function read(
  chunks: AsyncIterable<unknown>,
  onWritten: Step['onWritten'],
): Promise<ModelReply & { message: object }> {
  const written = { content: '', refusal: '', reasoning_content: '' };
  const calls = new Map<number | string, FunctionCall>();
  let usage: ModelReply['usage'];
  let stop: string | undefined;

  for await (const json of chunks) {
    const chunk = chunkSchema.safeParse(json).data;
    const { delta, message, finish_reason, error } = chunk?.choices?.[0] ?? {};
    if (error || finish_reason === 'error') throw brokenOff(error ?? 'its reply ended with an error');

    // A reply that is not streamed is whole, even where it gives no reason for its end.
    stop = finish_reason || (message && !delta ? 'stop' : stop);
    usage = chunk?.usage ?? usage;

    const part = delta ?? message ?? {};
    for (const field of ['content', 'refusal', 'reasoning_content'] as const) {
      written[field] += part[field] ?? '';
      if (part[field]) onWritten?.(part[field], field === 'content' ? 'said' : 'other');
    }
    for (const piece of part.tool_calls ?? []) {
      addToCall(calls, piece);
      onWritten?.(piece.function?.arguments ?? '', 'other');
    }
  }
  if (!stop) throw brokenOff('its reply is no chat completion, or broke off before the end');

  return {
    text: written.content || written.refusal,
    calls: [...calls.values()].map(({ id, function: called }) => callOf(id, called.name, called.arguments)),
    usage,
    stop: written.refusal ? 'refusal' : (STOPS[stop] ?? { other: stop }),
    // DeepSeek refuses the next step without the reasoning, and Gemini without each call's extra content.
    message: {
      role: 'assistant',
      content: written.content || null,
      reasoning_content: written.reasoning_content || undefined,
      tool_calls: [...calls.values()],
    },
  };
}

function addToCall(
  calls: Map<number | string, FunctionCall>,
  {
    index,
    id,
    function: called,
    extra_content,
  }: NonNullable<z.output<typeof deltaSchema>['tool_calls']>[number],
): void {
  // Some servers number no call, or give every call the same number.
  const isAnother = id && (calls.get(index ?? -1)?.id ?? id) !== id;
  const call: FunctionCall = entryIn(calls, isAnother ? id : (index ?? id ?? calls.size), () => ({
    id: id || `call_${calls.size}`,
    type: 'function' as const,
    function: { name: '', arguments: '' },
  }));

  call.function.name ||= called?.name ?? '';
  call.function.arguments += called?.arguments ?? '';
  call.extra_content ??= extra_content;
}
