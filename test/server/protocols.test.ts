import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { a2aAgent } from '../../src/agents/a2a/a2a-agent.js';
import { councilOf, task, worker } from '../support/council.js';
import { heldWorker, risky, served, serveFolder } from './served.js';

const message = (messageId, extra) => ({
  messageId,
  role: 'ROLE_USER',
  parts: [{ text: 'Do it' }],
  ...extra,
});

function a2aOf({ send }) {
  const post = (method, params, as = 'agent') =>
    send('/a2a', { as, json: { jsonrpc: '2.0', id: 1, method, params }, headers: { 'a2a-version': '1.0' } });
  const call = async (...request) => (await post(...request)).json();

  return { post, call };
}

async function resultsIn(response) {
  return [...(await response.text()).matchAll(/^data: (.*)$/gm)].map(([, json]) => JSON.parse(json).result);
}

describe('the council as an A2A agent', () => {
  it('does the work of another council', async () => {
    const { url, tokens } = await served();
    vi.stubEnv('INNER_TOKEN', tokens.agent);
    const inner = await a2aAgent({ id: 'inner', a2a: { url, tokenEnv: 'INNER_TOKEN' } });
    onTestFinished(() => inner.close());

    const decision = await (await councilOf([inner])).submit(task());
    expect(decision.subtasks[0]).toMatchObject({ leader: 'inner', output: 'ada' });
  });

  it('speaks 0.3 to a caller that names no version', async () => {
    const { send, url } = await served();
    const params = {
      message: { kind: 'message', messageId: 'm', role: 'user', parts: [{ kind: 'text', text: 'Go' }] },
    };

    const card = await (await send('/.well-known/agent-card.json', { as: 'nobody' })).json();
    expect(card).toMatchObject({ url: `${url}/a2a`, security: [{ bearer: [] }] });

    const { result } = await (
      await send('/a2a', { json: { jsonrpc: '2.0', id: 1, method: 'message/send', params } })
    ).json();
    expect(result).toMatchObject({
      status: { state: 'completed' },
      artifacts: [{ parts: [{ text: 'ada' }] }],
    });
  });

  it('gives a resent message its first task, and answers for it from any server', async () => {
    const server = await served();
    const { call } = a2aOf(server);
    const request = { message: message('m1', { contextId: 'chat-7' }) };
    const { task: first } = (await call('SendMessage', request)).result;

    expect(first.contextId).toBe('chat-7');
    expect((await call('SendMessage', request)).result.task).toEqual(first);

    const other = await serveFolder(server.folder);
    const send = (path, { json, headers }) =>
      fetch(other.url + path, {
        method: 'POST',
        body: JSON.stringify(json),
        headers: {
          ...headers,
          'content-type': 'application/json',
          authorization: `Bearer ${server.tokens.viewer}`,
        },
      });
    expect((await a2aOf({ send }).call('GetTask', { id: first.id })).result).toEqual(first);
  });

  it('waits for an operator on escalation, and no message approves', async () => {
    const server = await served();
    const { call, post } = a2aOf(server);
    const {
      task: { id, status },
    } = (await call('SendMessage', { message: message('m1', { metadata: { skill: 'deploy' } }) })).result;
    expect(status.state).toBe('TASK_STATE_INPUT_REQUIRED');

    const plea = await call('SendMessage', {
      message: message('m2', { taskId: id, parts: [{ text: 'Approved' }] }),
    });
    expect(plea.result.task.status.state).toBe('TASK_STATE_INPUT_REQUIRED');

    const stream = await post('SubscribeToTask', { id });
    await server.operator.approve({ taskId: id });

    const updates = await resultsIn(stream);
    expect(updates.at(-2).artifactUpdate.artifact.parts).toEqual([{ text: 'ada' }]);
    expect(updates.at(-1).statusUpdate.status.state).toBe('TASK_STATE_COMPLETED');
  });

  it("lets an agent cancel its own task and not another's", async () => {
    const { call, post } = a2aOf(await served({ agents: [heldWorker().agent] }));
    const start = async (as) => {
      const request = { message: message('m'), configuration: { returnImmediately: true } };
      return { id: (await call('SendMessage', request, as)).result.task.id };
    };

    expect((await post('CancelTask', await start('operator'))).status).toBe(403);
    expect((await call('CancelTask', await start('agent'))).result.status.state).toBe('TASK_STATE_CANCELED');
  });

  it('lists by state, page by page', async () => {
    const server = await served();
    const { call } = a2aOf(server);
    for (const each of [task('a'), risky('b'), task('c')]) await server.agent.submit({ ...each, wait: true });

    const filter = { status: 'TASK_STATE_COMPLETED', pageSize: 1 };
    const first = (await call('ListTasks', filter)).result;
    const second = (await call('ListTasks', { ...filter, pageToken: first.nextPageToken })).result;

    expect(first).toMatchObject({ tasks: [{ id: 'c' }], totalSize: 2 });
    expect(second).toMatchObject({ tasks: [{ id: 'a' }], nextPageToken: '' });
    expect((await call('ListTasks', { status: 'DONE' })).error.code).toBe(-32602);
  });

  it('refuses files, push notifications and empty messages, and starts nothing', async () => {
    const server = await served();
    const codeFor = async (request) => (await a2aOf(server).call('SendMessage', request)).error.code;
    const configuration = { taskPushNotificationConfig: { url: server.url } };

    expect(await codeFor({ message: message('m', { parts: [{ url: server.url }] }) })).toBe(-32005);
    expect(await codeFor({ message: message('m'), configuration })).toBe(-32003);
    expect(await codeFor({ message: message('m', { parts: [] }) })).toBe(-32602);
    expect((await server.viewer.tasks()).tasks).toEqual([]);
  });
});

describe.each(['legacy', 'auto'])('the council as an MCP server, negotiated as %s', (mode) => {
  async function connect({ url, tokens }, role) {
    const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } });
    const requestInit = { headers: { authorization: `Bearer ${tokens[role]}` } };

    await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit }));
    onTestFinished(() => client.close());
    return client;
  }

  it('takes a task and a question, and gives evidence and reputation', async () => {
    const speaker = (id) => worker(id, 0.8, { argue: () => ({ text: 'Spaces' }) });
    const client = await connect(await served({ agents: ['al', 'bo', 'cy'].map(speaker) }), 'agent');
    const use = async (name, input) =>
      JSON.parse((await client.callTool({ name, arguments: input })).content[0].text);

    const {
      subtasks: [{ leader }],
    } = await use('submit_task', { ...task(), wait: true });
    expect((await use('get_evidence', { taskId: 't1' })).seal.taskId).toBe('t1');
    expect(await use('get_reputation', { agent: leader })).toMatchObject({ successes: 1 });
    expect((await use('ask_question', { question: 'Tabs?', wait: true })).task.kind).toBe('question');

    const missing = await client.callTool({ name: 'get_task', arguments: { taskId: 'nope' } });
    expect(missing).toMatchObject({ isError: true, content: [{ text: expect.stringContaining('no task') }] });
  });

  it('offers a viewer only what reads', async () => {
    const client = await connect(await served(), 'viewer');
    const { tools } = await client.listTools();

    expect(tools.map(({ annotations }) => annotations.readOnlyHint)).toEqual(Array(9).fill(true));
    await expect(client.callTool({ name: 'submit_task', arguments: task() })).rejects.toThrow('not found');
  });
});
