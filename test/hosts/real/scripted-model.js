import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

/** It serves as a reviewer's verdict too. */
const ANSWER = 'Done. {"approved": true}';
const FEW_TOKENS = { input: 100, output: 10 };

/** Each protocol's event stream for one response: a tool call `{ name, input }`, or else the answer. */
const protocols = [
  { path: /\/messages(\?|$)/, events: anthropicEvents },
  { path: /\/responses/, events: responsesEvents },
  { path: /:streamGenerateContent/, events: geminiEvents },
];

/**
 * A stand-in for a model on loopback. It makes the calls pushed onto `script`, in order, and then answers.
 * `terms` may be changed at any time: what an agent's response uses, how long it takes, or an HTTP refusal.
 */
export async function startScriptedModel() {
  const script = [];
  const requests = [];
  const terms = { tokens: FEW_TOKENS, delayMs: 0, refusal: undefined };

  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => ({}));
    const protocol = protocols.find(({ path }) => path.test(request.url));
    if (!protocol) return response.writeHead(404).end();

    if (terms.refusal) {
      const { status, error } = terms.refusal;
      return response
        .writeHead(status, { 'content-type': 'application/json' })
        .end(JSON.stringify({ error }));
    }

    // Hosts also ask for titles and summaries. Only the agent's own requests offer tools.
    const isAgent = body.tools?.length > 0;
    if (isAgent) requests.push(body);

    const [call, tokens] = isAgent ? [script.shift(), terms.tokens] : [undefined, FEW_TOKENS];
    await sleep(terms.delayMs);

    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of protocol.events(call, { id: crypto.randomUUID(), model: body.model, ...tokens })) {
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    }
    return response.end();
  });

  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    script,
    requests,
    terms,
    close: () => server.close(),
  };
}

function anthropicEvents(call, { id, model, input, output }) {
  const usage = { input_tokens: input, output_tokens: output };
  const message = {
    id: `msg_${id}`,
    type: 'message',
    role: 'assistant',
    model,
    content: [],
    usage: { ...usage, output_tokens: 1 },
  };
  const block = call
    ? { type: 'tool_use', id: `toolu_${id}`, name: call.name, input: {} }
    : { type: 'text', text: '' };
  const delta = call
    ? { type: 'input_json_delta', partial_json: JSON.stringify(call.input) }
    : { type: 'text_delta', text: ANSWER };

  return [
    { type: 'message_start', message },
    { type: 'content_block_start', index: 0, content_block: block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ];
}

function responsesEvents(call, { id, input, output }) {
  const usage = { input_tokens: input, output_tokens: output, total_tokens: input + output };
  const item = call
    ? {
        type: 'function_call',
        call_id: `call_${id}`,
        namespace: call.namespace,
        name: call.name,
        arguments: JSON.stringify(call.input),
      }
    : {
        type: 'message',
        id: `msg_${id}`,
        role: 'assistant',
        content: [{ type: 'output_text', text: ANSWER }],
      };

  return [
    { type: 'response.created', response: { id } },
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response: { id, usage } },
  ];
}

function geminiEvents(call, { input, output }) {
  const part = call ? { functionCall: { name: call.name, args: call.input } } : { text: ANSWER };
  const usageMetadata = {
    promptTokenCount: input,
    candidatesTokenCount: output,
    totalTokenCount: input + output,
  };

  return [
    { candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }], usageMetadata },
  ];
}
