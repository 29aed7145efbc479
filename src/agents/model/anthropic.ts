import Anthropic from '@anthropic-ai/sdk';
import type { Conversation, Opening, ToolCall } from './conversation.js';

const DEFAULT_MAX_TOKENS = 8192;

export function converse({ model, key, system, prompt, tools, signal }: Opening): Conversation {
  const client = new Anthropic({
    baseURL: model.url,
    // Without a key the SDK would look for credentials of its own. Null headers keep this one from being sent.
    apiKey: key ?? 'none',
    authToken: null,
    defaultHeaders: key ? {} : { 'X-Api-Key': null, Authorization: null },
  });
  const messages: Anthropic.MessageParam[] = [{ role: 'user', content: prompt }];
  const offered = tools.map(({ id, description, inputSchema }) => ({
    name: id,
    description,
    input_schema: { ...inputSchema, type: 'object' as const },
  }));

  return async (results) => {
    const blocks = results.map(({ id, ok, text }) => ({
      type: 'tool_result' as const,
      tool_use_id: id,
      content: text,
      is_error: !ok,
    }));
    if (blocks.length > 0) messages.push({ role: 'user', content: blocks });

    const request = {
      model: model.name,
      max_tokens: model.maxTokens ?? DEFAULT_MAX_TOKENS,
      system,
      messages,
      tools: offered.length > 0 ? offered : undefined,
    };
    // The SDK refuses a long answer unless it is streamed.
    const { content, usage, stop_reason } = await client.messages.stream(request, { signal }).finalMessage();
    messages.push({ role: 'assistant', content });

    const cached = usage.cache_read_input_tokens ?? 0;
    const input = usage.input_tokens + cached + (usage.cache_creation_input_tokens ?? 0);
    return {
      text: content.map((block) => (block.type === 'text' ? block.text : '')).join(''),
      calls: content
        .filter((block) => block.type === 'tool_use')
        .map(({ id, name, input }) => ({ id, name, args: input as ToolCall['args'] })),
      usage: { input, cached, output: usage.output_tokens },
      wasCut: stop_reason === 'max_tokens',
    };
  };
}
