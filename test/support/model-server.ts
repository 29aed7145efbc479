import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export interface Reply {
  text?: string;
  calls?: { name: string; args?: object }[];
  /** `input` includes `cached`. */
  usage?: { input?: number; output?: number; cached?: number };
  /** An HTTP error, whose message is `text`. */
  status?: number;
  headers?: Record<string, string>;
}

/**
 * A scripted model on loopback, closed when the test ends. It speaks OpenAI chat completions, OpenAI responses
 * and Anthropic messages, streamed or not. `script` is a list of replies, to which a test may push more, or a
 * function of the request. OpenAI clients take `${url}/v1`, and the Anthropic client takes `url`.
 */
export async function startModelServer(script: Reply[] | ((request) => Reply | Promise<Reply>)) {
  const requests = [];

  const server = createServer(async (incoming, response) => {
    const path = new URL(incoming.url, 'http://localhost').pathname;
    const dialect = dialects[path.split('/').at(-1)];
    if (!dialect || incoming.method !== 'POST')
      return refuse(response, { status: 404, text: 'No such path' });

    const request = { path, headers: incoming.headers, body: await json(incoming) };
    const number = requests.push(request);
    const reply = Array.isArray(script) ? script[number - 1] : await script(request);
    if (!reply || reply.status) return refuse(response, reply ?? { status: 400, text: 'The script is over' });

    const whole = dialect.whole(withDefaults(reply, number), request.body.model);
    if (request.body.stream) return stream(response, dialect.events(whole, request.body));

    response.writeHead(200, { 'content-type': 'application/json', ...reply.headers });
    response.end(JSON.stringify(whole));
  });

  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

function withDefaults({ text = '', calls = [], usage }: Reply, number) {
  return {
    number,
    text,
    calls: calls.map(({ name, args = {} }, index) => ({ id: `call_${number}_${index}`, name, args })),
    usage: { input: 100, output: 10, cached: 0, ...usage },
  };
}

function refuse(response, { status, text = 'Scripted failure', headers }: Reply) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(JSON.stringify({ type: 'error', error: { type: 'api_error', message: text } }));
}

function stream(response, events) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of events) {
    if (event.type) response.write(`event: ${event.type}\n`);
    response.write(`data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`);
  }
  response.end();
}

/** Streams send text in pieces, so that a reader has to join them. */
function halves(text) {
  const middle = Math.ceil(text.length / 2);
  return [text.slice(0, middle), text.slice(middle)].filter(Boolean);
}

const chatCompletions = {
  whole({ number, text, calls, usage }, model) {
    const toolCalls = calls.map(({ id, name, args }) => ({
      id,
      type: 'function',
      function: { name, arguments: JSON.stringify(args) },
    }));
    const message = {
      role: 'assistant',
      content: text || null,
      ...(calls.length && { tool_calls: toolCalls }),
    };

    return {
      id: `chatcmpl-${number}`,
      object: 'chat.completion',
      created: 1,
      model,
      choices: [{ index: 0, message, finish_reason: calls.length ? 'tool_calls' : 'stop' }],
      usage: {
        prompt_tokens: usage.input,
        completion_tokens: usage.output,
        total_tokens: usage.input + usage.output,
        prompt_tokens_details: { cached_tokens: usage.cached },
      },
    };
  },

  *events({ choices: [{ message, finish_reason }], usage, ...rest }, body) {
    const head = { ...rest, object: 'chat.completion.chunk' };
    const chunk = (delta, reason = null) => ({
      ...head,
      choices: [{ index: 0, delta, finish_reason: reason }],
    });

    yield chunk({ role: 'assistant' });
    for (const content of halves(message.content ?? '')) yield chunk({ content });
    for (const [index, call] of (message.tool_calls ?? []).entries()) {
      yield chunk({ tool_calls: [{ index, ...call, function: { ...call.function, arguments: '' } }] });
      for (const piece of halves(call.function.arguments)) {
        yield chunk({ tool_calls: [{ index, function: { arguments: piece } }] });
      }
    }
    yield chunk({}, finish_reason);
    if (body.stream_options?.include_usage) yield { ...head, choices: [], usage };
    yield '[DONE]';
  },
};

const responses = {
  whole({ number, text, calls, usage }, model) {
    const content = [{ type: 'output_text', text, annotations: [] }];
    const message = { type: 'message', id: `msg_${number}`, role: 'assistant', status: 'completed', content };
    const functionCalls = calls.map(({ id, name, args }) => ({
      type: 'function_call',
      id: `fc_${id}`,
      call_id: id,
      name,
      arguments: JSON.stringify(args),
      status: 'completed',
    }));

    return {
      id: `resp_${number}`,
      object: 'response',
      created_at: 1,
      model,
      status: 'completed',
      output: [...(text ? [message] : []), ...functionCalls],
      usage: {
        input_tokens: usage.input,
        output_tokens: usage.output,
        total_tokens: usage.input + usage.output,
        input_tokens_details: { cached_tokens: usage.cached },
        output_tokens_details: { reasoning_tokens: 0 },
      },
    };
  },

  *events(response) {
    yield {
      type: 'response.created',
      response: { ...response, status: 'in_progress', output: [], usage: null },
    };

    for (const [output_index, item] of response.output.entries()) {
      const place = { output_index, item_id: item.id };
      const empty = item.type === 'message' ? { content: [] } : { arguments: '' };
      yield { type: 'response.output_item.added', output_index, item: { ...item, ...empty } };

      for (const [content_index, part] of (item.content ?? []).entries()) {
        yield { type: 'response.content_part.added', ...place, content_index, part: { ...part, text: '' } };
        for (const delta of halves(part.text)) {
          yield { type: 'response.output_text.delta', ...place, content_index, delta };
        }
      }
      for (const delta of halves(item.arguments ?? '')) {
        yield { type: 'response.function_call_arguments.delta', ...place, delta };
      }
      yield { type: 'response.output_item.done', output_index, item };
    }
    yield { type: 'response.completed', response };
  },
};

const messages = {
  whole({ number, text, calls, usage }, model) {
    const toolUses = calls.map(({ id, name, args }) => ({ type: 'tool_use', id, name, input: args }));

    return {
      id: `msg_${number}`,
      type: 'message',
      role: 'assistant',
      model,
      content: [...(text ? [{ type: 'text', text }] : []), ...toolUses],
      stop_reason: calls.length ? 'tool_use' : 'end_turn',
      stop_sequence: null,
      usage: {
        input_tokens: usage.input - usage.cached,
        output_tokens: usage.output,
        cache_read_input_tokens: usage.cached,
        cache_creation_input_tokens: 0,
      },
    };
  },

  *events({ content, stop_reason, usage, ...head }) {
    const message = { ...head, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } };
    yield { type: 'message_start', message };

    for (const [index, block] of content.entries()) {
      const isText = block.type === 'text';
      const empty = isText ? { text: '' } : { input: {} };
      yield { type: 'content_block_start', index, content_block: { ...block, ...empty } };

      for (const piece of halves(isText ? block.text : JSON.stringify(block.input))) {
        const delta = isText
          ? { type: 'text_delta', text: piece }
          : { type: 'input_json_delta', partial_json: piece };
        yield { type: 'content_block_delta', index, delta };
      }
      yield { type: 'content_block_stop', index };
    }
    const delta = { stop_reason, stop_sequence: null };
    yield { type: 'message_delta', delta, usage: { output_tokens: usage.output_tokens } };
    yield { type: 'message_stop' };
  },
};

/** By the last segment of the path. */
const dialects = { completions: chatCompletions, responses, messages };
