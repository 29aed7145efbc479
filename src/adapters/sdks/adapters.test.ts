import Anthropic from '@anthropic-ai/sdk';
import { betaTool } from '@anthropic-ai/sdk/helpers/beta/json-schema';
import { Agent, MemorySession } from '@openai/agents';
import { createAgent } from 'langchain';
import { AzureOpenAI } from 'openai';
import { describe, expect, test } from 'vitest';
import { startModelServer } from '../../../test/support/model-server.js';
import { adapterContract } from './adapter.contract.js';
import { withTrails as forAnthropic } from './anthropic.js';
import * as drivers from './drivers.fixture.js';
import { trailsMiddleware } from './langchain.js';
import { withTrails } from './openai.js';
import { startTask } from './plain.js';
import { ANSWER, TASK, teach, tools, watchedTrails, workedTask } from './shop.fixture.js';

describe.each([
  ['the Vercel AI SDK', drivers.vercel],
  ['OpenAI Agents', drivers.openaiAgents],
  ['LangChain', drivers.langchain],
  ['LangGraph', drivers.langgraph],
  ['the Anthropic client', drivers.anthropic],
  ["the OpenAI client's chat completions", drivers.openaiChat],
  ["the OpenAI client's responses", drivers.openaiResponses],
  ['a plain loop', drivers.plain],
])('%s', (_, driver) => adapterContract(driver));

async function setUp(script) {
  const [model, watched] = await Promise.all([startModelServer(script), watchedTrails()]);
  await teach(watched.trails);
  return { ...model, ...watched };
}

test("on Anthropic the hint follows the caller's cache breakpoint", async () => {
  const { url, requests, trails } = await setUp(workedTask());
  const marked = { type: 'text', text: TASK, cache_control: { type: 'ephemeral' } };

  await drivers.anthropic({ url, options: { trails }, history: [], text: [marked] });

  expect(requests[0].body.messages[0].content).toEqual([
    marked,
    { type: 'text', text: expect.stringContaining('find_order') },
  ]);
});

test("Anthropic's tool runner, whose history the server holds, is followed", async () => {
  const { url, requests, trails, events } = await setUp(workedTask());
  const client = forAnthropic(new Anthropic({ baseURL: url, apiKey: 'none' }), { trails });
  const messages = [{ role: 'user', content: TASK }];

  const runner = client.beta.messages.toolRunner({
    model: 'scripted',
    max_tokens: 100,
    messages,
    tools: tools.map(betaTool),
  });
  await runner;

  expect(JSON.stringify(requests[0].body.messages)).toContain('find_order');
  expect(events).toMatchObject([{ text: TASK }, { ok: true }, { ok: false }, { ok: true }, { tokens: 330 }]);
});

test('a later message in an Anthropic thread gets a hint, though the server holds the tools', async () => {
  const { url, requests, trails } = await setUp([{ text: 'Yes.' }, { text: ANSWER }]);
  const client = forAnthropic(new Anthropic({ baseURL: url, apiKey: 'none' }), { trails });
  const definitions = tools.map(({ name, inputSchema }) => ({ name, input_schema: inputSchema }));
  const thread = client.beta.messages.thread({ model: 'scripted', max_tokens: 100, tools: definitions });

  await thread.send({ role: 'user', content: 'Do you sell gift cards?' });
  await thread.send({ role: 'user', content: TASK });

  expect(requests[1].body.tools).toBeUndefined();
  expect(JSON.stringify(requests[1].body.messages)).toContain('find_order');
});

test('an Azure client keeps its deployment', async () => {
  const { url, requests, trails } = await setUp([{ text: ANSWER }]);
  const azure = new AzureOpenAI({
    baseURL: `${url}/openai`,
    apiKey: 'none',
    apiVersion: '1',
    deployment: 'mine',
  });

  await withTrails(azure, { trails }).chat.completions.create({
    model: 'scripted',
    messages: [{ role: 'user', content: TASK }],
    tools: tools.map(({ name }) => ({ type: 'function', function: { name } })),
  });

  expect(requests[0].path).toBe('/openai/deployments/mine/chat/completions');
  expect(requests[0].body.messages[0].content).toContain('find_order');
});

test('a request with no tools, such as for a title, passes untouched and starts no task', async () => {
  const { url, requests, trails, events } = await setUp([{ text: 'A parcel' }]);
  const body = { model: 'scripted', messages: [{ role: 'user', content: TASK }] };

  await withTrails(drivers.openaiAt(url), { trails, conversation: 'chat' }).chat.completions.create(body);

  expect(requests[0].body).toEqual(body);
  expect(events).toEqual([]);
});

test("a client's own fetch stays in use", async () => {
  const { url, requests, trails } = await setUp([{ text: ANSWER }]);
  const client = drivers.openaiAt(url).withOptions({
    fetch: (input, init) => fetch(input, { ...init, headers: { 'x-mine': 'yes' } }),
  });

  await withTrails(client, { trails }).responses.create({ model: 'scripted', input: TASK });

  expect(requests[0].headers['x-mine']).toBe('yes');
});

test('`failed` decides which unflagged results are failures', async () => {
  const { url, trails, events } = await setUp(workedTask());
  const failed = ({ tool, output }) => tool === 'track_parcel' && output.includes('Lyon');

  await drivers.openaiChat({ url, options: { trails, failed }, history: [], text: TASK });

  expect(events.filter(({ ok }) => ok === false)).toMatchObject([{ capability: 'track_parcel' }]);
});

test("a history that the model's server holds is followed by its id", async () => {
  const { url, requests, trails, events } = await setUp([{ text: 'Hello.' }, ...workedTask()]);
  const runner = drivers.runnerAt(url, { trails });

  const { lastResponseId } = await runner.run(drivers.shopAgent(), 'Do you sell gift cards?');
  await runner.run(drivers.shopAgent(), TASK, { previousResponseId: lastResponseId });

  expect(requests[2].body.input).toMatchObject([{ type: 'function_call_output' }]);
  expect(new Set(events.map(({ id }) => id)).size).toBe(1);
  expect(events.flatMap(({ capability }) => capability ?? [])).toEqual([
    'find_order',
    'old_tracker',
    'track_parcel',
  ]);
});

test('a session of OpenAI Agents stores no hint', async () => {
  const { url, requests, trails } = await setUp([{ text: ANSWER }]);
  const session = new MemorySession();

  await drivers.runnerAt(url, { trails }).run(drivers.shopAgent(), TASK, { session });

  expect(JSON.stringify(requests[0].body.input)).toContain('find_order');
  expect(JSON.stringify(await session.getItems())).not.toContain('find_order');
});

test('a handoff is a step of the same task', async () => {
  const { url, trails, events } = await setUp([{ calls: [{ name: 'transfer_to_shop' }] }, ...workedTask()]);
  const desk = new Agent({ name: 'desk', model: 'scripted', handoffs: [drivers.shopAgent()] });

  await drivers.runnerAt(url, { trails }).run(desk, TASK);

  expect(events.slice(0, 3)).toMatchObject([
    { type: 'prompt' },
    { capability: 'transfer_to_shop' },
    { capability: 'find_order' },
  ]);
  expect(await trails.catalogue()).toContainEqual(
    expect.objectContaining({ id: 'transfer_to_shop', kind: 'agent' }),
  );
});

test("a sub-agent's prompt is a task of its own, not the user's next message", async () => {
  const delegation = { calls: [{ name: 'ask_shop', args: { input: 'Track order 1042' } }] };
  const { url, trails, events } = await setUp([delegation, ...workedTask(), { text: ANSWER }]);
  const desk = new Agent({
    name: 'desk',
    model: 'scripted',
    tools: [drivers.shopAgent().asTool({ toolName: 'ask_shop' })],
  });

  await drivers.runnerAt(url, { trails, conversation: 'chat' }).run(desk, TASK);

  expect(events.filter(({ id }) => id === 'chat')).toMatchObject([
    { text: TASK },
    { capability: 'ask_shop' },
    { type: 'delivered', tokens: 220 },
  ]);
  expect(events.filter(({ id }) => id !== 'chat')).toHaveLength(5);
});

test("LangChain's thread is the conversation, and its tokens still stream", async () => {
  const { url, trails, events } = await setUp([{ text: ANSWER }]);
  const middleware = [trailsMiddleware({ trails })];
  const agent = createAgent({
    model: drivers.langchainModelAt(url),
    tools: drivers.langchainTools,
    middleware,
  });

  const pieces = [];
  const config = { streamMode: 'messages', configurable: { thread_id: 'thread-1' } };
  for await (const [chunk] of await agent.stream({ messages: TASK }, config)) pieces.push(chunk.text);

  expect(pieces.filter(Boolean)).toEqual(['It arrives ', 'on Monday.']);
  expect(events[0].id).toBe('thread-1');
});

test("a plain loop's late verdict goes to its own task, not to the chat's latest", async () => {
  const { trails } = await watchedTrails();
  const chat = { trails, conversation: 'chat', tools: [{ id: 'find_order' }] };
  const messages = [{ role: 'user', content: TASK }];

  const first = await startTask({ ...chat, messages });
  await first.deliver({ text: ANSWER });
  messages.push({ role: 'assistant', content: ANSWER }, { role: 'user', content: 'Do you sell gift cards?' });
  await startTask({ ...chat, messages });
  await first.verdict('abandoned');

  expect(Object.fromEntries((await trails.log()).map(({ task, outcome }) => [task, outcome]))).toEqual({
    [TASK]: 'abandoned',
    'Do you sell gift cards?': 'open',
  });
});
