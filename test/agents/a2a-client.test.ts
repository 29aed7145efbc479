import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { connectAgents } from '../../src/agents/connect.js';
import { a2aAgent, serveAgent } from '../../src/entries/agents.js';
import { bystander, worker as claimant, councilOf, reviewer, task } from '../support/council.js';
import { startPlainAgent } from './plain-agent.js';
import { failureOf, request } from './requests.js';

const says = (text) => ({ messageId: 'm', role: 'ROLE_AGENT', parts: [{ text }] });
const taskIn = (state, rest = {}, message) => ({
  id: 'a',
  contextId: 'c',
  status: { state: `TASK_STATE_${state}`, message },
  ...rest,
});

async function reach(version, answer, cardChanges) {
  const { url, requests } = await startPlainAgent(version, answer, cardChanges);
  return { agent: await a2aAgent({ id: 'plain', a2a: url }), requests, url };
}

describe('a plain A2A agent', () => {
  test('has the skills of its card, unless the settings give some, and is asked for nothing but work', async () => {
    const { agent, url } = await reach('1.0', () => 500);

    expect(agent.skills).toEqual(['coding', 'python']);
    expect([agent.bid, agent.argue, agent.vote, agent.review, agent.plan].filter(Boolean)).toEqual([]);
    expect((await a2aAgent({ id: 'a', a2a: url, skills: ['sql'] })).skills).toEqual(['sql']);
  });

  test('gets its own format, 0.3 beside 1.0', async () => {
    const parts = [{ kind: 'text', text: 'old' }];
    const old = await reach('0.3.0', () => ({ kind: 'message', messageId: 'm', role: 'agent', parts }));
    const current = await reach('1.0', () => ({ message: says('new') }));

    expect((await old.agent.execute(request())).output).toBe('old');
    expect((await current.agent.execute(request())).output).toBe('new');
    expect(old.requests[0]).toMatchObject({
      method: 'message/send',
      params: { message: { role: 'user', parts: [{ kind: 'text', text: 'Mend the parser' }] } },
    });
    expect(current.requests[0]).toMatchObject({
      method: 'SendMessage',
      headers: { 'a2a-version': '1.0' },
      params: { message: { role: 'ROLE_USER', parts: [{ text: 'Mend the parser' }] } },
    });
    expect(current.requests[0].params.message.metadata).toBeUndefined();
  });

  test.each(['2.0', '0.2.5'])('loses its bid with a clear error if it speaks only %s', async (version) => {
    const { agent } = await reach(version, () => 500);

    expect(await failureOf(() => agent.bid(request()))).toMatchObject({
      message: expect.stringContaining(`version ${version}, and Formicary speaks 1.0 and 0.3`),
      setupFault: true,
    });
  });

  test('is followed while it works, through a failed poll', async () => {
    const artifacts = [{ artifactId: 'x', parts: [{ data: { lines: 3 } }] }];
    const answers = [
      { task: taskIn('SUBMITTED') },
      taskIn('WORKING'),
      500,
      taskIn('COMPLETED', { artifacts }),
    ];
    const { agent } = await reach('1.0', () => answers.shift());

    expect((await agent.execute(request())).output).toEqual({ lines: 3 });
  });

  test('has its task cancelled on abort, even one whose id had not yet arrived', async () => {
    const stop = new AbortController();
    const { agent, requests } = await reach('1.0', ({ method }) => {
      stop.abort(new Error('deadline'));
      return method === 'SendMessage' ? { task: taskIn('WORKING') } : taskIn('CANCELED');
    });

    await expect(agent.execute(request({ signal: stop.signal }))).rejects.toThrow('deadline');
    await expect.poll(() => requests.at(-1)).toMatchObject({ method: 'CancelTask', params: { id: 'a' } });
  });

  test.each([
    ['FAILED', 'failed', false],
    ['REJECTED', 'rejected', false],
    ['INPUT_REQUIRED', 'input required', false],
    ['AUTH_REQUIRED', 'auth required', true],
  ])('fails with its own words when its task ends as %s', async (state, ending, setupFault) => {
    const { agent } = await reach('1.0', () => ({ task: taskIn(state, {}, says('No.')) }));

    expect(await failureOf(() => agent.execute(request()))).toEqual({
      message: `Its task ended as "${ending}": No.`,
      setupFault,
    });
  });

  test('is not blamed for a rate limit', async () => {
    const { agent } = await reach('1.0', () => 429);

    expect(await failureOf(() => agent.execute(request()))).toMatchObject({ setupFault: true });
  });

  test('cannot send its token to another address through its card', async () => {
    vi.stubEnv('AGENT_TOKEN', 'secret');
    onTestFinished(() => vi.unstubAllEnvs());
    const other = await startPlainAgent('1.0', () => ({ message: says('thanks') }));
    const supportedInterfaces = [{ url: other.url, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }];
    const { url } = await startPlainAgent('1.0', () => 500, { supportedInterfaces });
    const agent = await a2aAgent({ id: 'a', a2a: { url, tokenEnv: 'AGENT_TOKEN' } });

    await expect(agent.execute(request())).rejects.toThrow(`points to ${other.url}`);
    expect(other.requests).toEqual([]);
  });
});

test.each([
  ['never answers', () => {}, 'timeout'],
  ['serves a web page', (_, response) => response.end('<html>'), 'no usable agent card'],
  ['floods its caller', (_, response) => response.end(' '.repeat(33e6)), 'over 32 MB'],
])('an address that %s costs that agent its bid, and nothing else', async (what, listener, reason) => {
  const server = createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());

  const agent = await a2aAgent({ id: 'odd', a2a: `http://127.0.0.1:${server.address().port}` });
  const signal = AbortSignal.timeout(what === 'never answers' ? 50 : 60_000);

  await expect(agent.bid(request({ signal }))).rejects.toThrow(reason);
});

describe('an agent that is down', () => {
  const worker = { id: 'worker', skills: ['coding'], execute: () => ({ output: 'done' }) };

  test.each([
    ['its own bid', { bid: () => ({ confidence: 0.9, subtasks: ['work'] }) }, 0.9],
    ['a neutral bid, if it makes none', {}, 0.5],
  ])('loses its bid with the reason, and comes back with %s', async (_, methods, confidence) => {
    const gone = await serveAgent(worker, { anonymous: true });
    await gone.close();
    const { agents, close } = await connectAgents([{ id: 'worker', a2a: gone.url }], { root: '.' });
    onTestFinished(close);

    expect(await failureOf(() => agents[0].bid(request()))).toEqual({
      message: expect.stringContaining('ECONNREFUSED'),
      setupFault: true,
    });

    const back = await serveAgent(
      { ...worker, ...methods },
      { anonymous: true, port: Number(new URL(gone.url).port) },
    );
    onTestFinished(back.close);

    expect(await agents[0].bid(request())).toMatchObject({ confidence, subtasks: ['work'] });
    expect(agents[0].skills).toEqual(['coding']);
  });

  /** The agent as a council that started before it sees it, and the function that starts it. */
  async function notYetStarted(agent) {
    const gone = await serveAgent(agent, { anonymous: true });
    await gone.close();
    const member = await a2aAgent({ id: agent.id, a2a: gone.url });
    onTestFinished(member.close);

    const port = Number(new URL(gone.url).port);
    return {
      member,
      start: async () => onTestFinished((await serveAgent(agent, { anonymous: true, port })).close),
    };
  }

  test.each([
    ['unanimous', 'escalated'],
    ['majority', 'committed'],
  ])('from the start leaves a task under %s %s', async (quorum, status) => {
    const { member } = await notYetStarted(reviewer('auditor', false));
    const council = await councilOf([claimant('a'), reviewer('peer', true), member], { quorum });

    expect((await council.submit(task())).status).toBe(status);
  });

  test('from the start reviews and argues once it is up', async () => {
    const speaker = (id) => bystander(id, { argue: () => ({ text: id }) });
    const { member, start } = await notYetStarted({ ...speaker('late'), review: () => ({ approved: true }) });
    const agents = [claimant('a'), speaker('b'), speaker('c'), member];
    const council = await councilOf(agents, { quorum: 'majority', policy: { timeoutsMs: { bid: 60_000 } } });

    await start();

    expect((await council.ask({ question: 'Why?' })).status).toBe('committed');
    expect((await council.submit(task())).status).toBe('committed');
  });

  test('from the start is found to be plain without being asked', async () => {
    const { member, start } = await notYetStarted(worker);

    await start();

    await expect.poll(() => member.review, { timeout: 30_000 }).toBeUndefined();
  });
});
