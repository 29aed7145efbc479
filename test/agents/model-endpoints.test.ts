import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { converse } from '../../src/agents/model/converse.js';
import { Endpoint } from '../../src/agents/model/endpoint.js';
import { modelAgent } from '../../src/entries/agents.js';
import { startModelServer } from '../support/model-server.js';
import { outcomeOf, task } from './requests.js';

const HALF = 'First back up the data, and then drop the';
const usdPerMillionTokens = { input: 2, output: 10 };

/** `answer` gives a list of events to stream, or else `{ status, headers, ...body }`. */
async function serve(api, answer, changes = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = { path: request.url, ...(await json(request)) };
    const reply = answer(body, requests.push(body));

    if (Array.isArray(reply)) {
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      return response.end(reply.map((event) => `data: ${JSON.stringify(event)}\r\n\r\n`).join(''));
    }
    const { status = 200, headers, ...rest } = reply;
    return response
      .writeHead(status, { 'content-type': 'application/json', ...headers })
      .end(JSON.stringify(rest));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());

  const model = {
    api,
    name: 'scripted',
    url: `http://127.0.0.1:${server.address().port}`,
    usdPerMillionTokens,
    ...changes,
  };
  return { model, requests, ask: (request) => outcomeOf(modelAgent({ id: 'model', model }), request) };
}

const chat = (content, finish_reason, more, usage = { prompt_tokens: 10, completion_tokens: 10 }) => [
  { choices: [{ delta: { content }, finish_reason, ...more }], usage },
];
const messages = (text, stop_reason) => [
  { type: 'message_start', message: { usage: { input_tokens: 10 } } },
  { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
  { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } },
  { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: 10 } },
];
const responses = (part, status = 'completed', more = {}) => [
  { type: 'response.output_text.delta', delta: part.text },
  {
    type: `response.${status}`,
    response: { status, output: [{ type: 'message', content: [part] }], ...more },
  },
];
const refusal = (message, status = 400, headers = {}) => ({ status, headers, error: { message } });

test.each([
  ['anthropic', messages(HALF, 'refusal'), 'refused'],
  ['anthropic', messages(HALF, 'max_tokens'), 'ran out of output tokens'],
  ['anthropic', messages(HALF, 'model_context_window_exceeded'), 'too small a context'],
  ['anthropic', messages(HALF, 'pause_turn'), 'stopped with "pause_turn"'],
  ['anthropic', messages(HALF).slice(0, 3), 'broke off', 'unavailable'],
  [
    'anthropic',
    [...messages(HALF).slice(0, 3), { type: 'error', error: { message: 'Overloaded' } }],
    'Overloaded',
    'unavailable',
  ],
  ['openai', chat(HALF, 'content_filter'), 'refused'],
  ['openai', chat(HALF, 'length'), 'ran out of output tokens'],
  ['openai', chat(null, 'stop', { delta: { refusal: 'I cannot.' } }), 'I cannot.'],
  [
    'openai',
    [...chat(HALF), ...chat('', 'error', { error: { code: 502, message: 'Gone' } })],
    'Gone',
    'unavailable',
  ],
  ['openai', chat(HALF), 'broke off', 'unavailable'],
  ['openai-responses', responses({ refusal: 'I cannot.' }), 'I cannot.'],
  [
    'openai-responses',
    responses({ text: HALF }, 'incomplete', { incomplete_details: { reason: 'max_output_tokens' } }),
    'ran out',
  ],
  [
    'openai-responses',
    responses({ text: HALF }, 'failed', { error: { message: 'Gone' } }),
    'Gone',
    'unavailable',
  ],
  ['openai-responses', responses({ text: HALF }).slice(0, 1), 'broke off', 'unavailable'],
])(
  'over %s, half an answer or a refusal is no result, and is still paid for (%#)',
  async (api, reply, words, kind = undefined) => {
    const { message, fault, costUsd } = await (await serve(api, () => reply)).ask();

    expect(message).toContain(words);
    expect(fault?.kind).toBe(kind);
    expect(costUsd).toBeGreaterThan(0);
  },
);

test.each([
  ['anthropic', refusal('Your credit balance is too low.'), { fault: { kind: 'usage_limit' } }],
  ['openai', refusal('You exceeded your current quota.', 429), { fault: { kind: 'usage_limit' } }],
  [
    'openai',
    refusal('Later', 429, { 'retry-after': '3600' }),
    { fault: { kind: 'rate_limit', resetsAt: expect.any(Number) } },
  ],
  [
    'openai',
    refusal('The maximum context length is 8192'),
    { message: expect.stringContaining('too small a context') },
  ],
  [
    'anthropic',
    refusal('Moved', 307, { location: '/elsewhere' }),
    { message: expect.stringContaining('307') },
  ],
])(
  "over %s, a refusal is asked for once, and is not the agent's failure (%#)",
  async (api, reply, outcome) => {
    const { ask, requests } = await serve(api, () => reply);

    expect(await ask()).toMatchObject({ setupFault: true, costUsd: 0, ...outcome });
    expect(requests).toHaveLength(1);
  },
);

test('a server that drops part of a long prompt without a word is noticed', async () => {
  const { ask } = await serve('openai', () => chat('Done', 'stop', {}, { prompt_tokens: 4096 }));

  expect(await ask({ task: { ...task, description: 'many words '.repeat(2000) } })).toMatchObject({
    output: 'Done',
  });
  expect(await ask({ task: { ...task, description: 'many words '.repeat(4000) } })).toMatchObject({
    message: expect.stringContaining('read only a part'),
    setupFault: true,
  });
});

test('a reply is asked for as a stream, and taken whole too, with the reasoning that only its total counts', async () => {
  const usage = { prompt_tokens: 10, completion_tokens: 10, total_tokens: 9020 };
  const { ask, requests } = await serve('openai', () => ({
    choices: [{ message: { content: 'Done' } }],
    usage,
  }));

  expect(await ask()).toMatchObject({ output: 'Done', tokens: 9020 });
  expect(requests).toMatchObject([{ stream: true }]);
});

describe('with tools', () => {
  const tools = [{ id: 'look', description: 'Looks' }];
  const open = (model) =>
    converse({
      endpoint: new Endpoint(model),
      system: 'S',
      prompt: 'P',
      tools,
      signal: new AbortController().signal,
    });
  const NEEDS_RESPONSES = refusal(
    'Function tools with reasoning_effort are not supported. Use /v1/responses.',
  );

  test.each([
    [
      ({ path }) => (path === '/responses' ? responses({ text: 'Done' }) : NEEDS_RESPONSES),
      { path: '/responses' },
    ],
    [
      ({ path, reasoning_effort: effort }) =>
        path === '/responses' ? refusal('No', 404) : !effort && NEEDS_RESPONSES,
      { reasoning_effort: 'none' },
    ],
    [
      (body) => body.max_tokens && refusal("Use 'max_completion_tokens' instead."),
      { max_completion_tokens: 20_000 },
    ],
    [(body) => body.max_tokens > 8192 && refusal('max_tokens is too large'), { max_tokens: 5000 }],
    [(body) => body.stream_options && refusal('Unknown field stream_options', 422), { stream: true }],
  ])(
    'a request that is refused for its form is sent in the form that the endpoint takes (%#)',
    async (answer, last) => {
      const { model, requests } = await serve('openai', (body) => answer(body) || chat('Done', 'stop'));

      expect(await open(model)({ results: [], maxTokens: 20_000 })).toMatchObject({ text: 'Done' });
      expect(requests.at(-1)).toMatchObject(last);
    },
  );

  test('an endpoint that refuses every form is given up on', async () => {
    const { model } = await serve('openai', () => refusal('max_tokens, max_completion_tokens: no'));

    await expect(open(model)({ results: [] })).rejects.toThrow('400');
  });

  test('Anthropic is asked to cache up to the newest message, and gets its thinking back', async () => {
    const { model, requests } = await serve('anthropic', () => [
      { type: 'content_block_start', index: 0, content_block: { type: 'thinking', thinking: '' } },
      { type: 'content_block_delta', index: 0, delta: { type: 'signature_delta', signature: 'signed' } },
      {
        type: 'content_block_start',
        index: 1,
        content_block: { type: 'tool_use', id: 'c', name: 'look', input: {} },
      },
      { type: 'message_delta', delta: { stop_reason: 'tool_use' } },
    ]);
    const next = open(model);

    await next({ results: [] });
    await next({ results: [{ id: 'c', ok: true, text: 'Seen' }] });

    expect(requests[1].messages.map(({ content: [first] }) => first)).toEqual([
      { type: 'text', text: 'P' },
      { type: 'thinking', thinking: '', signature: 'signed' },
      expect.objectContaining({ content: 'Seen', cache_control: { type: 'ephemeral' } }),
    ]);
  });
});

describe('under a limit, a model', () => {
  test('never passes it, whatever its prices and however much it writes, and reports the bill', async () => {
    let terms;
    const { url } = await startModelServer(({ body }) => {
      const texts = JSON.stringify(body.messages.map(({ content }) => content));
      const output = Math.min(terms.output, body.max_tokens ?? Number.POSITIVE_INFINITY);
      const input = Math.ceil(texts.length / terms.bytesPerToken) + terms.written;

      terms.written += output;
      terms.bill += (input * terms.prices.input + output * terms.prices.output) / 1e6;
      return { calls: [{ name: 'again' }], usage: { input, output } };
    });
    const price = fc.integer({ min: 0, max: 80 });
    const cases = fc.record({
      prices: fc.record({ input: price, output: price }),
      output: fc.integer({ min: 1, max: 20_000 }),
      bytesPerToken: fc.integer({ min: 1, max: 4 }),
      limitUsd: fc.integer({ min: 0, max: 100 }).map((cents) => cents / 100),
      method: fc.constantFrom('execute', 'review', 'bid', 'vote'),
    });

    await fc.assert(
      fc.asyncProperty(cases, async ({ limitUsd, method, ...rest }) => {
        terms = { ...rest, bill: 0, written: 0 };
        const model = {
          api: 'openai',
          name: 'scripted',
          url,
          maxSteps: 5,
          usdPerMillionTokens: { ...rest.prices },
        };
        const outcome = await outcomeOf(modelAgent({ id: 'm', skills: ['coding'], model }), {
          method,
          limitUsd,
        });

        expect(terms.bill).toBeLessThanOrEqual(limitUsd + 1e-9);
        expect(outcome.costUsd).toBeCloseTo(terms.bill, 8);
        expect(outcome.reachedLimit ?? outcome.message.includes('after 5 steps')).toBe(true);
      }),
      { numRuns: 60 },
    );
  });

  test('has reached it where the limit, not the settings, cut its answer', async () => {
    const { ask } = await serve('openai', () => chat(HALF, 'length'));

    expect(await ask({ limitUsd: 0.01 })).toMatchObject({ reachedLimit: true });
  });

  test('with no known price is charged its costUsd, and may use all of it', async () => {
    const { model } = await serve('openai', () => chat('Done', 'stop'), { usdPerMillionTokens: undefined });
    const agent = modelAgent({ id: 'model', costUsd: 0.001, model });

    expect(await outcomeOf(agent, { limitUsd: 0.001 })).toMatchObject({ output: 'Done', costUsd: 0.001 });
    expect(await outcomeOf(agent, { limitUsd: 0.0005 })).toMatchObject({ reachedLimit: true, costUsd: 0 });
  });

  test('allows for the tokens that its endpoint was seen to add', async () => {
    const { model, requests } = await serve('openai', () =>
      chat('Done', 'stop', {}, { prompt_tokens: 100_000 }),
    );
    const agent = modelAgent({ id: 'model', model });

    await outcomeOf(agent, { limitUsd: 1 });

    expect(await outcomeOf(agent, { limitUsd: 0.1 })).toMatchObject({ reachedLimit: true, costUsd: 0 });
    expect(requests).toHaveLength(1);
  });
});
