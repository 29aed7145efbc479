import { converse as withAnthropic } from './anthropic.js';
import type { Conversation, Opening } from './conversation.js';
import { type Endpoint, EndpointError } from './endpoint.js';
import { converse as withChat } from './openai-chat.js';
import { converse as withResponses } from './openai-responses.js';

const MIN_OUTPUT_CEILING = 1000;

/** Opens a conversation in the endpoint's own protocol. A request that it refuses for its form is sent in another. */
export function converse(opening: Opening): Conversation {
  const { endpoint } = opening;
  let begun: Conversation | undefined;

  return async (step) => {
    for (;;) {
      const next = begun ?? protocolOf(endpoint)(opening);
      const maxTokens =
        step.maxTokens && Math.min(step.maxTokens, endpoint.model.maxTokens ?? endpoint.outputCeiling);
      const before = formOf(endpoint);

      try {
        const reply = await next({ ...step, maxTokens });
        begun = next;
        return reply;
      } catch (error) {
        // Another conversation with the endpoint may have met the same refusal first.
        if (error instanceof EndpointError && formOf(endpoint) === before) adapt(endpoint, error, maxTokens);
        if (!(error instanceof EndpointError) || !error.status || formOf(endpoint) === before) throw error;
      }
    }
  };
}

function protocolOf({ model: { api, url }, needs }: Endpoint): (opening: Opening) => Conversation {
  if (api === 'anthropic') return withAnthropic;
  if (api === 'openai-responses') return withResponses;

  const isOpenAi = url ? new URL(url).hostname === 'api.openai.com' : !process.env.OPENAI_BASE_URL;
  return isOpenAi || (needs.has('responses') && !needs.has('no_reasoning')) ? withResponses : withChat;
}

function formOf({ needs, outputCeiling }: Endpoint): string {
  return `${needs.size} ${outputCeiling}`;
}

/** Each change is made once, or lowers a number towards its floor, so the tries come to an end. Refusals are free. */
function adapt(endpoint: Endpoint, { status, message }: EndpointError, maxTokens: number | undefined): void {
  const { needs, model } = endpoint;
  const hasNoResponses = needs.has('responses') && status === 404;
  if (hasNoResponses) needs.add('no_reasoning');
  if (status !== 400 && status !== 422) return;

  if (/reasoning_effort/.test(message)) {
    // Some reasoning models take tools only through the Responses API, which a proxy may lack.
    needs.add(needs.has('responses') ? 'no_reasoning' : 'responses');
  } else if (/max_completion_tokens/.test(message) && !needs.has('max_completion_tokens')) {
    needs.add('max_completion_tokens');
  } else if (/stream_options/.test(message)) {
    needs.add('no_stream_options');
  } else if (/encrypted.content/i.test(message)) {
    needs.add('no_encrypted_reasoning');
  } else if (/max_\w*tokens|in the completion/.test(message) && !model.maxTokens) {
    endpoint.outputCeiling = Math.max(
      MIN_OUTPUT_CEILING,
      Math.floor(Math.min(maxTokens ?? Infinity, endpoint.outputCeiling) / 2),
    );
  }
}
