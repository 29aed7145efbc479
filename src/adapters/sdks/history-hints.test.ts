import Anthropic from '@anthropic-ai/sdk';
import { generateText } from 'ai';
import { expect, test } from 'vitest';
import { memoryTrailStore } from '../../stores/memory/trail-store.js';
import { withTrails as forAi } from './ai.js';
import { withTrails } from './anthropic.js';
import { digest } from './history.js';
import { overriding, TASK, teach, tools, watchedTrails } from './shop.fixture.js';

const NEXT = 'When do you open?';
const definitions = tools.map(({ name, inputSchema }) => ({ name, input_schema: inputSchema }));

/**
 * A scripted model that makes Anthropic's documented check: a thinking block holds only behind the messages that
 * it was made for. It answers every chat in the same words.
 */
function bindingModel() {
  const model = { requests: [], refusals: 0, stopReason: 'end_turn', fetch };

  async function fetch(_, init) {
    const { messages, thinking, stream } = JSON.parse(init.body);
    const isStale = ({ content: [block] }, at) =>
      block.signature && block.signature !== digest(messages.slice(0, at));
    const isLenient =
      thinking?.block_binding?.prefix_mismatch_behavior === 'drop_block' &&
      new Headers(init.headers).get('anthropic-beta').includes('thinking-binding-controls-2026-08-01');
    model.requests.push(JSON.stringify(messages));

    if (messages.some(isStale) && !isLenient) {
      model.refusals += 1;
      const error = {
        type: 'invalid_request_error',
        message: 'The block is bound to a different conversation.',
      };
      return Response.json({ type: 'error', error }, { status: 400 });
    }
    return replyOf(digest(messages), model.stopReason, stream);
  }
  return model;
}

function replyOf(signature, stop_reason, stream) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const thought = { type: 'thinking', thinking: '', signature };
  const message = {
    id: 'msg',
    role: 'assistant',
    usage,
    content: [thought, { type: 'text', text: 'Which one?' }],
  };
  if (!stream) return Response.json({ ...message, stop_reason });

  const events = [
    { type: 'message_start', message: { ...message, content: [] } },
    { type: 'content_block_start', index: 0, content_block: { ...thought, signature: '' } },
    { type: 'content_block_delta', index: 0, delta: { type: 'signature_delta', signature } },
    { type: 'content_block_start', index: 1, content_block: { type: 'text', text: '' } },
    { type: 'content_block_delta', index: 1, delta: { type: 'text_delta', text: 'Which one?' } },
    { type: 'message_delta', delta: { stop_reason }, usage },
    { type: 'message_stop' },
  ];
  const text = events
    .map((event) => `event: ${event.type}\r\ndata: ${JSON.stringify(event)}\r\n\r\n`)
    .join('');
  return new Response(text, { headers: { 'content-type': 'text/event-stream' } });
}

function setUp({ stream = false } = {}) {
  const model = bindingModel();
  const store = memoryTrailStore();
  const start = async (options = {}) => (await watchedTrails({ store, ...options })).trails;

  function chat(options = {}) {
    const messages = [];

    return async (trails, content, more = {}) => {
      const plain = new Anthropic({ apiKey: 'none', baseURL: 'http://127.0.0.1', fetch: model.fetch });
      const client = withTrails(plain, { trails, onWarning() {}, ...options });
      messages.push({ role: 'user', content });

      const body = { model: 'scripted', max_tokens: 100, messages, tools: definitions, ...more };
      const reply = await (stream
        ? client.messages.stream(body).finalMessage()
        : client.messages.create(body));
      messages.push({ role: 'assistant', content: reply.content });
    };
  }
  return { model, store, start, chat };
}

const isHinted = (request) => request.includes('track_parcel');

test.each([false, true])(
  'two chats in the same words each keep what they got (streamed: %s)',
  async (stream) => {
    const { model, start, chat } = setUp({ stream });
    const [early, late] = [chat(), chat()];
    const trails = await start();

    await early(trails, TASK);
    await teach(trails);
    await late(trails, TASK);
    for (const say of [early, late]) await say(await start(), NEXT);

    expect(model.requests.map(isHinted)).toEqual([false, true, false, true]);
    expect(model.refusals).toBe(0);
  },
);

test('a hint that came too late to be sent is never added afterwards', async () => {
  const { model, start, chat } = setUp();
  const say = chat({ conversation: 'chat', timeoutMs: 200 });
  const trails = await start();
  await teach(trails);

  const hanging = (key) => {
    const real = trails.conversation(key);
    return overriding(real, { prompt: (prompt) => real.prompt(prompt).then(() => new Promise(() => {})) });
  };
  await say(overriding(trails, { conversation: hanging }), TASK);
  await say(await start(), NEXT);

  expect(model.requests.map(isHinted)).toEqual([false, false]);
});

test('a hint stays when its reply was left unfinished', async () => {
  const { model, start, chat } = setUp();
  const say = chat();
  const trails = await start();
  await teach(trails);

  model.stopReason = 'pause_turn';
  await say(trails, TASK);
  await say(await start(), NEXT);

  expect(model.requests.map(isHinted)).toEqual([true, true]);
});

test('a sending that the store refused is stored once it can be', async () => {
  const { model, store, start, chat } = setUp();
  const say = chat();
  let isFull = true;
  const write = (change) =>
    isFull && change.append?.some(({ fact }) => fact.type === 'sent')
      ? Promise.reject(new Error('full'))
      : store.write(change);
  const trails = await start({ store: { ...store, write } });
  await teach(trails);

  await say(trails, TASK);
  isFull = false;
  await say(trails, NEXT);
  await say(await start(), 'And on Sundays?');

  expect(model.requests.map(isHinted)).toEqual([true, true, true]);
});

test('of a forgotten user, only the hints that were sent are left', async () => {
  const { store, start, chat } = setUp();
  const say = chat({ user: 'ann', conversation: 'chat-of-ann' });
  const trails = await start();
  await teach(trails);
  await say(trails, TASK);
  await say(trails, NEXT);

  await trails.forget({ user: 'ann' });

  const left = await Promise.all((await store.streams('')).map((stream) => store.read({ stream })));
  expect(JSON.stringify(left)).not.toMatch(/"ann"|of-ann|you open/);
  expect(await store.streams('unhinted')).toEqual([]);
});

test('with the store gone too, the chat goes on without its thinking, unless the caller forbids that', async () => {
  const { start, chat } = setUp();
  const warnings = [];
  const say = chat({ onWarning: (warning) => warnings.push(warning) });
  const trails = await start();
  await teach(trails);
  await say(trails, TASK);

  const empty = await start({ store: memoryTrailStore() });
  await say(empty, NEXT);
  expect(warnings).toEqual([expect.stringContaining('thinking is dropped')]);

  const thinking = { type: 'adaptive', block_binding: { prefix_mismatch_behavior: 'error' } };
  await expect(say(empty, NEXT, { thinking })).rejects.toThrow('bound to a different conversation');
});

test('in the AI SDK, signed reasoning tells two chats in the same words apart', async () => {
  const { start } = setUp();
  const prompts = [];
  const model = {
    specificationVersion: 'v3',
    doGenerate: async ({ prompt }) => ({
      content: [
        { type: 'reasoning', text: '', providerMetadata: { any: { signature: `s${prompts.push(prompt)}` } } },
        { type: 'text', text: 'Which one?' },
      ],
      finishReason: { unified: 'stop' },
      usage: { inputTokens: {}, outputTokens: {} },
      warnings: [],
    }),
  };
  async function say(trails, history, content) {
    const messages = [...history, { role: 'user', content }];
    const listed = Object.fromEntries(tools.map(({ name, schema }) => [name, { inputSchema: schema }]));
    const { response } = await generateText({ model: forAi(model, { trails }), tools: listed, messages });
    return [...messages, ...response.messages];
  }

  const trails = await start();
  const early = await say(trails, [], TASK);
  await teach(trails);
  const late = await say(trails, [], TASK);
  for (const history of [early, late]) await say(await start(), history, NEXT);

  expect(prompts.map((prompt) => isHinted(JSON.stringify(prompt)))).toEqual([false, true, false, true]);
});
