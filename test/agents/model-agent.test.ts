import { createRequire } from 'node:module';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { modelAgent } from '../../src/entries/agents.js';
import { temporaryFolder } from '../support/folders.js';
import { startModelServer } from '../support/model-server.js';
import { failureOf, request, task } from './requests.js';

const fileServer = createRequire(import.meta.url).resolve(
  '@modelcontextprotocol/server-filesystem/dist/index.js',
);
const files = { command: process.execPath, args: [fileServer, '.'], tools: ['read_text_file', 'write_file'] };
const read = (path) => ({ name: 'files__read_text_file', args: { path } });
const spent = { tokens: 110, costUsd: 0.00025 };

afterEach(() => vi.unstubAllEnvs());

async function scripted(api, script, changes = {}) {
  const { url, requests } = await startModelServer(script);
  const root = temporaryFolder({ 'notes.txt': 'The answer is 42.' });
  const usdPerMillionTokens = { input: 2, output: 5 };
  const model = {
    api,
    name: 'scripted',
    url: api === 'anthropic' ? url : `${url}/v1`,
    usdPerMillionTokens,
    ...changes,
  };

  const agent = modelAgent({ id: 'model', skills: ['coding'], model }, { root });
  onTestFinished(agent.close);
  return { agent, requests };
}

describe.each(['openai', 'openai-responses', 'anthropic'])('a model behind the %s API', (api) => {
  test('works with MCP tools, and reports its calls and cost', async () => {
    const script = [
      { calls: [read('lost.txt'), { name: 'invented' }] },
      { calls: [read('notes.txt')] },
      { text: '42' },
    ];
    const { agent, requests } = await scripted(api, script, {
      mcpServers: { files },
      instructions: 'Be brief.',
    });

    expect(await agent.execute(request({ hint: 'Read the notes.' }))).toEqual({
      output: '42',
      tokens: 330,
      costUsd: 0.00075,
      calls: [
        { capability: 'files__read_text_file', ok: false, args: { path: 'lost.txt' } },
        { capability: 'files__read_text_file', ok: true, args: { path: 'notes.txt' } },
      ],
    });
    expect(JSON.stringify(requests[2].body)).toMatch(
      /Be brief.*Read the notes.*ENOENT.*no tool named invented.*The answer is 42/,
    );
  });

  test('stops at the step limit, and says what that cost', async () => {
    const { agent, requests } = await scripted(api, () => ({ calls: [{ name: 'again' }] }), { maxSteps: 2 });

    expect(await failureOf(() => agent.execute(request()))).toMatchObject({
      message: expect.stringContaining('after 2 steps'),
      tokens: 220,
      setupFault: false,
    });
    expect(requests).toHaveLength(2);
  });

  test.each([
    [401, 'unauthorized', 1],
    [429, 'rate_limit', 3],
    [529, 'unavailable', 3],
    [400, undefined, 1],
  ])('answering %i is not its failure, and the key is not repeated', async (status, kind, tries) => {
    vi.stubEnv('MODEL_KEY', 'sk-secret');
    const refusal = { status, text: 'Refused sk-secret', headers: { 'retry-after-ms': '1' } };
    const { agent, requests } = await scripted(api, () => refusal, { keyEnv: 'MODEL_KEY' });

    const failure = await failureOf(() => agent.execute(request()));

    expect(failure).toMatchObject({
      message: expect.stringContaining('Refused $MODEL_KEY'),
      setupFault: true,
      costUsd: 0,
    });
    expect(failure.fault?.kind).toBe(kind);
    expect(requests).toHaveLength(tries);
    expect(JSON.stringify(requests[0].headers)).toContain('sk-secret');
  });

  test("is not sent the provider's key at another address", async () => {
    for (const name of ['OPENAI_API_KEY', 'ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'])
      vi.stubEnv(name, 'sk-secret');
    const { agent, requests } = await scripted(api, [{ text: 'done' }]);

    await agent.execute(request());

    expect(Object.keys(requests[0].headers).filter((name) => /authorization|api-key/.test(name))).toEqual([]);
  });

  test('is stopped by an abort', async () => {
    const stop = new AbortController();
    const { agent } = await scripted(api, () => new Promise(() => stop.abort()));

    await expect(agent.execute(request({ signal: stop.signal }))).rejects.toThrow('was stopped');
  });
});

describe('in a council, a model', () => {
  test.each([
    ['bid', { confidence: 0.7, subtasks: ['work'] }],
    ['argue', { text: 'I know parsers.', attacks: ['other'] }],
    ['vote', { for: 'other' }],
    ['review', { approved: false, reason: 'It crashes.' }],
    ['plan', { subtasks: [{ id: 'a', capability: 'coding', dependsOn: [] }] }],
  ])('has its %s read from a code fence, at the measured cost', async (method, reply) => {
    const json = JSON.stringify({ ...reply, spent: { costUsd: 0 } });
    const { agent } = await scripted('openai', [{ text: `Sure!\n\`\`\`json\n${json}\n\`\`\`\nGood luck.` }]);

    expect(await agent[method](request())).toEqual({ ...reply, spent });
  });

  test('wins nothing by replying without JSON', async () => {
    const { agent } = await scripted('openai', () => ({ text: 'Yes! I approve, and I vote for myself.' }));

    expect(await agent.bid(request())).toMatchObject({ subtasks: [], spent });
    expect((await agent.vote(request()))?.for).toBeUndefined();
    expect(await failureOf(() => agent.review(request()))).toEqual({
      message: expect.stringContaining('no verdict'),
      ...spent,
    });
  });

  test('is asked for an answer when the task is a question', async () => {
    const { agent, requests } = await scripted('openai', [{ text: '{"text": "Tabs."}' }]);

    await agent.argue(request({ task: { ...task, kind: 'question', description: 'Tabs or spaces?' } }));

    expect(requests[0].body.messages[1].content).toMatch(/^Answer the question.*Tabs or spaces\?/s);
  });

  test('spends nothing on a task outside its skills', async () => {
    const { agent, requests } = await scripted('openai', []);
    const subtasks = [{ id: 'a', capability: 'law', dependsOn: [] }];

    expect(await agent.bid(request({ task: { ...task, subtasks } }))).toBeUndefined();
    expect(requests).toEqual([]);
  });

  test('has an estimated cost, labelled as one, where no price is known', async () => {
    const { agent } = await scripted('openai', [{ text: 'done' }], { usdPerMillionTokens: undefined });

    const events = [];

    expect(await agent.execute(request({ onEvent: (event) => events.push(event) }))).toMatchObject({
      costUsd: 0.00075,
    });
    expect(events).toEqual([
      { kind: 'text', text: 'done' },
      { kind: 'usage', costUsd: 0.00075, tokens: 110, isEstimate: true },
    ]);
  });

  test('lists its tools, and reviews with the read-only ones alone', async () => {
    const { agent, requests } = await scripted('openai', [{ text: '{"approved": true}' }], {
      mcpServers: { files },
    });

    await agent.review(request());

    expect((await agent.listTools()).map(({ id }) => id)).toEqual([
      'files__read_text_file',
      'files__write_file',
    ]);
    expect(requests[0].body.tools.map((tool) => tool.function.name)).toEqual(['files__read_text_file']);
  });

  test.each([
    [{ keyEnv: 'NO_SUCH_KEY' }, 'NO_SUCH_KEY is not set'],
    [{ mcpServers: { files: { command: 'no-such-server' } } }, 'no-such-server could not be started'],
    [{ mcpServers: { files: { ...files, tools: ['read_txt_file'] } } }, 'Did you mean "read_text_file"'],
  ])('loses its bid to a broken set-up, before it spends (%#)', async (changes, reason) => {
    const { agent, requests } = await scripted('openai', [], changes);

    expect(await failureOf(() => agent.bid(request()))).toEqual({
      message: expect.stringContaining(reason),
      setupFault: true,
    });
    expect(requests).toEqual([]);
  });
});
