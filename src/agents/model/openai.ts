import OpenAI from 'openai';
import { z } from 'zod';
import type { Conversation, Opening, ToolCall } from './conversation.js';

/** Chat completions, which is the API that compatible servers share. */
export function converse({ model, key, system, prompt, tools, signal }: Opening): Conversation {
  const client = new OpenAI({
    baseURL: model.url,
    // The SDK insists on a key, and a null header keeps this one from being sent.
    apiKey: key ?? 'none',
    defaultHeaders: key ? {} : { Authorization: null },
    ...(model.url && { organization: null, project: null }),
  });
  const messages: OpenAI.ChatCompletionMessageParam[] = [
    { role: 'system', content: system },
    { role: 'user', content: prompt },
  ];
  const functions = tools.map(({ id, description, inputSchema }) => ({
    type: 'function' as const,
    function: { name: id, description, parameters: inputSchema },
  }));
  // OpenAI has retired the name that other servers still expect.
  const limit = model.url ? { max_tokens: model.maxTokens } : { max_completion_tokens: model.maxTokens };

  return async (results) => {
    for (const { id, ok, text } of results) {
      messages.push({ role: 'tool', tool_call_id: id, content: ok ? text : `Error: ${text}` });
    }

    const { choices, usage } = await client.chat.completions.create(
      { model: model.name, messages, tools: functions.length > 0 ? functions : undefined, ...limit },
      { signal },
    );
    const choice = choices?.[0];
    if (!choice) throw new Error('its answer is not a chat completion.');
    messages.push(choice.message);

    return {
      text: choice.message.content ?? '',
      calls: (choice.message.tool_calls ?? []).filter((call) => 'function' in call).map(readCall),
      usage: usage
        ? {
            input: usage.prompt_tokens,
            cached: usage.prompt_tokens_details?.cached_tokens ?? 0,
            output: usage.completion_tokens,
          }
        : undefined,
      wasCut: choice.finish_reason === 'length',
    };
  };
}

function readCall({ id, function: called }: OpenAI.ChatCompletionMessageFunctionToolCall): ToolCall {
  try {
    return { id, name: called.name, args: z.looseObject({}).parse(JSON.parse(called.arguments || '{}')) };
  } catch {
    return { id, name: called.name };
  }
}
