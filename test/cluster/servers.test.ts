import { expect, onTestFinished, test } from 'vitest';
import { createClient } from '../../src/entries/client.js';
import { call, projectOn, serveAgents, tokenFor } from './servers.js';
import { eventually, newGate, startStores } from './stores.js';

const { etcd, newCluster } = await startStores();

async function twoServers(work = { workMs: 0 }) {
  const cluster = await newCluster();
  const agents = await serveAgents(work);
  const project = projectOn(cluster, agents);
  const token = await tokenFor(project);

  const servers = await Promise.all([project.serve(), projectOn(cluster, agents).serve()]);
  return { project, token, servers };
}

test('a task that one server takes is streamed, traced and verified by another, with its Raft term', async () => {
  const { project, token, servers } = await twoServers();
  const [one, other] = servers.map(({ url }) => createClient({ url, token }));
  const streamed = [];

  await one.submit({ id: 't1', description: 'Say hello', wait: false });
  for await (const { event } of other.events({ after: 0 })) {
    streamed.push(event);
    if (event.type === 'learned') break;
  }

  const status = JSON.parse((await project.run('cluster', 'status', '--json')).stdout);
  const { raft } = streamed.find(({ type }) => type === 'committed');
  const exported = JSON.parse((await project.run('export', 't1')).stdout);

  expect(streamed).toEqual((await one.trace({ taskId: 't1' })).events);
  expect(raft.term).toBe(status.etcd.find(({ role }) => role === 'leader').term);
  expect(exported.events).toEqual(streamed);
  expect((await project.run('trace', 't1')).stdout).toContain(
    `Raft term ${raft.term}, revision ${raft.revision}`,
  );
  expect(await other.verify({ taskId: 't1' })).toMatchObject({ ok: true });
  expect(status).toMatchObject({ problems: [], tasks: { committed: 1 } });
  expect(status.servers.map(({ url }) => url).sort()).toEqual(servers.map(({ url }) => url).sort());
  expect(JSON.stringify(await other.nodes())).toContain(servers[0].url);
});

test('with one etcd member down tasks commit; with two, callers get 503, and work resumes when they return', async () => {
  const held = newGate();
  const executed = [];
  const onExecute = ({ task }) => executed.push(task.id) && task.id === 'held' && held.opened;
  const { project, token, servers } = await twoServers({ workMs: 0, onExecute });
  const submit = (id, wait) => call(servers[0], token, '/tasks', { id, description: 'Say hello', wait });
  const [first, second, survivor] = etcd.members;
  onTestFinished(() => Promise.all(etcd.members.map((member) => member.isRunning || member.start())));

  await first.stop();
  expect((await submit('one-down', true)).body.status).toBe('committed');
  expect((await project.run('cluster', 'status')).stdout).toContain('commits, with 2 of 3 etcd members');

  await submit('held', false);
  await eventually(() => executed).toContain('held');
  await second.stop();
  const committedBefore = await survivor.metric('etcd_debugging_mvcc_current_revision');
  held.open();

  const [refused, status, ready] = await Promise.all([
    submit('two-down', true),
    project.run('cluster', 'status', '--json'),
    fetch(`${servers[1].url}/readyz`),
  ]);

  expect(refused).toMatchObject({ status: 503, body: { error: { code: 'store_unavailable' } } });
  expect(refused.body.error.message).toMatch(
    /^etcd is unavailable .* Nothing commits until most of its members run/,
  );
  expect(refused.headers.get('retry-after')).toBe('1');
  expect([ready.status, status.exitCode]).toEqual([503, 1]);
  expect(JSON.parse(status.stdout).tasks).toEqual({ committed: 1, running: 1 });
  expect(await survivor.metric('etcd_debugging_mvcc_current_revision')).toBe(committedBefore);

  await Promise.all([first.start(), second.start()]);

  await eventually(async () => (await call(servers[1], token, '/tasks/held')).body.status).toBe('committed');
  expect((await submit('two-down', true)).body.status).toBe('committed');
  expect(executed).toEqual(['one-down', 'held', 'two-down']);
  expect((await project.run('verify')).stdout).toContain('a chain of 3 seals');
});
