import { once } from 'node:events';
import { get } from 'node:http';
import { SendMessageRequest } from '@a2a-js/sdk';
import { ClientFactory } from '@a2a-js/sdk/client';
import fc from 'fast-check';
import { Hono } from 'hono';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { EXTENSION } from '../../src/agents/a2a/extension.js';
import { agentRoutes } from '../../src/agents/a2a/routes.js';
import { AgentFailure, a2aAgent, serveAgent } from '../../src/entries/agents.js';
import { failureOf, outcomeOf, request, subtask, task } from './requests.js';

const echo = { id: 'echo', skills: ['coding'], execute: ({ task }) => ({ output: task.description }) };

async function serve(methods = {}, options = { anonymous: true }) {
  const { url, close } = await serveAgent({ ...echo, ...methods }, options);
  onTestFinished(close);
  return { url, remote: await a2aAgent({ id: 'echo', a2a: url }) };
}

function post(url, method, params, headers = { 'a2a-version': '1.0' }) {
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });
  return fetch(url, { method: 'POST', body, headers: { 'content-type': 'application/json', ...headers } });
}

const rpc = async (...args) => (await post(...args)).json();
const plain = (text) => ({ message: { messageId: text, role: 'ROLE_USER', parts: [{ text }] } });
const extended = (call) => ({ message: { ...plain('x').message, metadata: { [EXTENSION]: call } } });

/** An `execute` that works until it is told to finish. */
function slowWork() {
  const finish = new AbortController();
  const execute = vi.fn(async ({ signal }) => {
    if (!finish.signal.aborted) await once(finish.signal, 'abort', { signal });
    return { output: 'paid' };
  });
  const started = () => vi.waitUntil(() => execute.mock.calls.length, 30_000);

  return { execute, started, finish: () => finish.abort(), signal: () => execute.mock.calls[0][0].signal };
}

describe('the council extension', () => {
  test("carries the limit there, and a working agent's events back", async () => {
    const seen = new AbortController();
    const { remote } = await serve({
      async execute({ limitUsd, onEvent }) {
        onEvent({ kind: 'tool', name: 'grep', detail: 'parser' });
        onEvent({ kind: 'usage', costUsd: 0.1 });
        await once(seen.signal, 'abort');
        return { output: limitUsd };
      },
    });

    expect(await outcomeOf(remote, { limitUsd: 2, onEvent: () => seen.abort() })).toMatchObject({
      output: 2,
      events: [
        { kind: 'text', text: 'grep parser' },
        { kind: 'usage', costUsd: 0.1 },
      ],
    });
  });

  test.each([
    ['bid', { confidence: 0.8, subtasks: ['work'], spent: { tokens: 3 } }],
    ['bid', undefined],
    ['argue', { text: 'Me.', attacks: ['other'] }],
    ['vote', { for: 'other' }],
    ['review', { approved: false, reason: 'Wrong.' }],
    ['plan', { subtasks: [{ id: 'a', capability: 'coding' }] }],
    ['execute', { output: { a: [1] }, costUsd: 2, tokens: 7, calls: [{ capability: 'grep', ok: true }] }],
  ])('carries %s and its reply (%#)', async (method, reply) => {
    const local = vi.fn(() => reply);
    const { remote } = await serve({ [method]: local });
    const { signal, ...sent } = request({ hint: 'grep', inputs: { a: 1 }, output: 'x' });

    expect(await remote[method]({ ...sent, signal })).toEqual(reply);
    expect(local.mock.calls[0][0]).toMatchObject(method === 'bid' ? { task } : sent);
  });

  test('carries tools, deadlines and usual cost', async () => {
    const tools = [{ id: 'grep', kind: 'tool', description: 'Searches.' }];
    const { remote } = await serve({ listTools: () => tools, timeoutsMs: { execute: 9 }, costUsd: 3 });

    expect(await remote.listTools()).toEqual(tools);
    expect([remote.timeoutsMs, remote.costUsd]).toEqual([{ execute: 9 }, 3]);
  });

  test('carries any JSON output unchanged', async () => {
    const { remote } = await serve({ execute: ({ inputs }) => ({ output: inputs.value }) });
    let key = 0;

    const comesBack = async (value) => {
      const { output } = await remote.execute(request({ inputs: { value }, idempotencyKey: `k${key++}` }));
      expect(JSON.stringify(output)).toBe(JSON.stringify(value));
    };
    const examples = [[null], [''], [0], [false], [[]], [['a', 'b']]];
    await fc.assert(fc.asyncProperty(fc.jsonValue(), comesBack), { numRuns: 25, examples });
  });

  test.each(['bid', 'execute'])('carries what a failure of %s cost', async (method) => {
    const details = { setupFault: true, costUsd: 1 };
    const { remote } = await serve({
      [method]: () => Promise.reject(new AgentFailure('Logged out.', details)),
    });

    expect(await failureOf(() => remote[method](request()))).toEqual({ message: 'Logged out.', ...details });
  });

  test.each([
    [{ method: 'constructor' }, 'Use bid, argue'],
    [{ method: 'bid', request: {} }, 'request.task is missing'],
    [{ method: 'bid', request: { task } }, 'has no method bid'],
  ])('refuses the call %j', async (call, reason) => {
    const { url } = await serve();

    expect((await rpc(url, 'SendMessage', extended(call))).result.message.parts[0].text).toContain(reason);
  });
});

describe('a served agent acts once', () => {
  test('for a repeat that comes while the first still runs, or after it', async () => {
    const { execute, started, finish } = slowWork();
    const { url, remote } = await serve({ execute });

    const both = Promise.all([remote.execute(request()), remote.execute(request())]);
    await started();
    await vi.waitUntil(async () => (await rpc(url, 'ListTasks', {})).result.totalSize === 2, 30_000);
    finish();

    expect([...(await both), await remote.execute(request())]).toEqual(Array(3).fill({ output: 'paid' }));
    expect(execute).toHaveBeenCalledTimes(1);
  });

  test('when its caller died, and another sends the same key', async () => {
    const { execute, started, finish } = slowWork();
    const { url, remote } = await serve({ execute });

    const call = extended({ method: 'execute', request: { ...request(), signal: undefined } });
    const connection = await post(url, 'SendStreamingMessage', call);
    await started();
    await connection.body.cancel();
    const resumed = remote.execute(request());
    finish();

    expect(await resumed).toEqual({ output: 'paid' });
    expect(execute).toHaveBeenCalledTimes(1);
    await expect
      .poll(async () => (await rpc(url, 'ListTasks', { status: 'TASK_STATE_COMPLETED' })).result.totalSize, {
        timeout: 30_000,
      })
      .toBe(2);
  });

  test('but again for another attempt, or for other work under the same key', async () => {
    const execute = vi.fn(echo.execute);
    const { remote } = await serve({ execute });

    await remote.execute(request());
    await remote.execute(request({ idempotencyKey: 't1/work/2' }));
    await remote.execute(request({ task: { ...task, description: 'Other work' } }));

    expect(execute).toHaveBeenCalledTimes(3);
  });
});

describe('aborting', () => {
  test.each(['execute', 'review', 'bid'])('reaches the signal of %s', async (method) => {
    const work = slowWork();
    const { remote } = await serve({ [method]: work.execute });

    const failure = failureOf(() => remote[method](request()));
    await work.started();
    await remote.close();

    expect((await failure).message).toContain('aborted');
    await expect.poll(() => work.signal().aborted, { timeout: 30_000 }).toBe(true);
  });

  test('lets the unfinished work be asked for again', async () => {
    const work = slowWork();
    const { remote } = await serve({ execute: work.execute });
    const stop = new AbortController();

    const failure = failureOf(() => remote.execute(request({ signal: stop.signal })));
    await work.started();
    stop.abort();
    await failure;
    await vi.waitUntil(() => work.signal().aborted, 30_000);
    work.finish();

    expect(await remote.execute(request())).toEqual({ output: 'paid' });
  });
});

describe('a plain caller', () => {
  test("is streamed its result through the SDK's client", async () => {
    const client = await new ClientFactory().createFromUrl((await serve()).url);
    const events = [];

    for await (const { payload } of client.sendMessageStream(SendMessageRequest.fromJSON(plain('hello')))) {
      events.push(payload);
    }

    expect(events.map(({ $case }) => $case)).toEqual(['task', 'artifactUpdate', 'statusUpdate']);
    expect(events[1].value.artifact.parts[0].content.value).toBe('hello');
  });

  test('that names no version is answered in 0.3', async () => {
    const execute = vi.fn(echo.execute);
    const { url } = await serve({ execute });
    const card = await (await fetch(`${url}/.well-known/agent-card.json`)).json();
    const message = { kind: 'message', messageId: 'm', role: 'user', parts: [{ kind: 'text', text: 'hi' }] };

    expect(card).toMatchObject({ protocolVersion: '0.3.0', url });
    expect((await rpc(card.url, 'message/send', { message }, {})).result).toMatchObject({
      status: { state: 'completed' },
      artifacts: [{ parts: [{ kind: 'text', text: 'hi' }] }],
    });
    expect(execute.mock.calls[0][0].subtask).toEqual(subtask);
  });

  test.each([
    ['an unknown version', { 'a2a-version': '9.0' }, -32009],
    ['a form post', { 'a2a-version': '1.0', 'content-type': 'text/plain' }, -32005],
  ])('is refused %s', async (_, headers, code) => {
    const { url } = await serve();

    expect((await rpc(url, 'SendMessage', plain('hi'), headers)).error.code).toBe(code);
  });
});

describe('access', () => {
  test('needs the token, where one is set', async () => {
    vi.stubEnv('AGENT_TOKEN', 'secret');
    onTestFinished(() => vi.unstubAllEnvs());
    const { url, remote } = await serve({}, { tokenEnv: 'AGENT_TOKEN' });
    const trusted = await a2aAgent({ id: 'echo', a2a: { url, tokenEnv: 'AGENT_TOKEN' } });

    expect(await failureOf(() => remote.execute(request()))).toEqual({
      message: expect.stringContaining('401'),
      setupFault: true,
    });
    expect((await trusted.execute(request())).output).toBe(task.description);
  });

  test('is never open unasked, beyond loopback, or because a variable is unset', async () => {
    await expect(serveAgent(echo)).rejects.toThrow('Set tokenEnv');
    await expect(serveAgent(echo, { host: '0.0.0.0', anonymous: true })).rejects.toThrow('Set tokenEnv');
    await expect(serveAgent(echo, { tokenEnv: 'NO_SUCH_TOKEN' })).rejects.toThrow('holds no bearer token');
  });

  test('is refused under a foreign host name', async () => {
    const [response] = await once(get((await serve()).url, { headers: { host: 'page.test' } }), 'response');

    expect(response.resume().statusCode).toBe(403);
  });
});

test('the routes work under a path of another app', async () => {
  const app = new Hono().route('/team/echo', agentRoutes(echo).app);
  const card = await (await app.request('/team/echo/.well-known/agent-card.json')).json();
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'SendMessage', params: plain('hi') });
  const headers = { 'content-type': 'application/json', 'a2a-version': '1.0' };

  const { result } = await (await app.request(card.url, { method: 'POST', body, headers })).json();

  expect(result.task.artifacts[0].parts).toEqual([{ text: 'hi' }]);
});
