import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { afterEach, expect, it, onTestFinished, vi } from 'vitest';
import { createClient } from '../../src/entries/client.js';
import { temporaryFolder } from '../support/folders.js';
import { patiently, served, serveFolder } from './served.js';
import { workProject } from './work-project.js';

afterEach(() => vi.unstubAllEnvs());

async function servedWork(titles) {
  vi.stubEnv('XDG_STATE_HOME', temporaryFolder());
  const project = workProject(titles);
  const server = await served({ folder: project.folder });

  const states = async () => (await server.viewer.workStatus()).items.map(({ state }) => state);
  const until = (...wanted) => expect.poll(states, { ...patiently, interval: 100 }).toEqual(wanted);
  return { ...project, ...server, until };
}

it('spends nothing without a cap, stops at it, and goes on when an operator raises it', async () => {
  const { operator, viewer, until } = await servedWork(['One', 'Two']);
  const idle = await viewer.watcher();
  expect(idle).toMatchObject({ isRunning: false, leaders: ['ada', 'bob'] });

  const { revision } = await operator.setCap({ maxUsd: 0.15, revision: idle.revision });
  await until('in review');
  await expect.poll(viewer.watcher, patiently).toMatchObject({
    isAtCap: true,
    waiting: [{ id: 'BL-002' }],
    cap: { spentUsd: 0.1, by: 'the-operator' },
  });

  await expect(operator.setCap({ maxUsd: 9, revision: idle.revision })).rejects.toMatchObject({
    code: 'stale_revision',
  });
  await expect(operator.setCap({ maxUsd: 0.12 })).rejects.toMatchObject({ code: 'wrong_state' });
  await operator.setCap({ maxUsd: 0.25, revision });
  await until('in review', 'in review');
  expect((await viewer.watcher()).cap.spentUsd).toBeCloseTo(0.2);
});

it('keeps the cap, what was spent and the answers to orders over a restart', async () => {
  const { operator, until, folder, tokens, close } = await servedWork(['One']);
  const add = (api) => api.addItem({ text: 'Two' }, { idempotencyKey: 'k1' });

  const { revision } = await operator.setCap({ maxUsd: 0.15 });
  await until('in review');
  const added = await add(operator);
  await close();

  const again = createClient({ url: (await serveFolder(folder)).url, token: tokens.operator });
  expect(await add(again)).toEqual(added);
  expect((await again.board()).items).toHaveLength(2);
  expect(await again.watcher()).toMatchObject({ isRunning: false, cap: { maxUsd: 0.15, spentUsd: 0.1 } });
  await expect(again.setCap({ maxUsd: 9, revision })).rejects.toMatchObject({ code: 'stale_revision' });

  // As `serve --max-usd` does at each start.
  await again.setCap({ maxUsd: 0.15 });
  await expect.poll(again.watcher, patiently).toMatchObject({ isAtCap: true, cap: { spentUsd: 0.1 } });

  expect((await again.stopWatcher()).cap).toBeUndefined();
});

it('takes a new item through a question and a reply to main, once each, and only as it was seen', async () => {
  const { operator, until, git, url, tokens } = await servedWork([]);
  const add = () => operator.addItem({ text: 'Ask about the colour' }, { idempotencyKey: 'k1' });
  const [{ id }, repeated] = await Promise.all([add(), add()]);
  expect(repeated).toEqual({ id });

  await operator.setCap({ maxUsd: 5 });
  await until('asking');
  const asked = await operator.workItem({ id });
  await operator.reply({ id, revision: asked.revision, text: 'Green' });
  await until('in review');

  await expect(operator.merge({ items: [{ id, revision: asked.revision }] })).rejects.toMatchObject({
    code: 'stale_revision',
  });
  const { revision } = await operator.workItem({ id });
  expect((await operator.merge({ items: [{ id, revision }] })).results).toMatchObject([{ landed: true }]);
  expect(git('show', `main:${id}.js`)).toContain('Green');
  expect((await operator.workItem({ id })).history.at(-1).text).toContain('by the-operator');

  expect((await operator.workReport()).agents).toMatchObject([
    { agent: 'ada', mergedAsDelivered: 1, costPerMergedUsd: 0.2 },
  ]);

  const host = new Client({ name: 'host', version: '1' });
  await host.connect(
    new StreamableHTTPClientTransport(new URL(`${url}/mcp`), {
      requestInit: { headers: { authorization: `Bearer ${tokens.operator}` } },
    }),
  );
  onTestFinished(() => host.close());

  const names = (await host.listTools()).tools.map(({ name }) => name);
  expect(names.filter((name) => /work|item|merge|reply|cap/.test(name))).toEqual([
    'work_status',
    'work_item',
    'work_transcript',
    'work_report',
  ]);
  expect((await host.callTool({ name: 'work_transcript', arguments: { id } })).content[0].text).toContain(
    'I am reading',
  );
});

it("gives a ruling on an item's task to the item, and refuses one on an earlier task", async () => {
  const { operator, until } = await servedWork(['Break it']);
  const item = () => operator.workItem({ id: 'BL-001' });

  await operator.setCap({ maxUsd: 5 });
  await until('stuck');
  const { taskId } = await item();

  await operator.reassign({ taskId, agent: 'bob' });
  await expect.poll(async () => (await item()).taskId, patiently).not.toBe(taskId);
  await until('stuck');
  await expect(operator.reject({ taskId })).rejects.toMatchObject({ code: 'stale_ruling' });

  expect(await operator.reject({ taskId: (await item()).taskId, note: 'No good' })).toMatchObject({
    status: 'failed',
  });
  expect(await item()).toMatchObject({ state: 'dropped', why: 'No good' });
});

it('stops a running agent, and says why it cannot start where the project is no repository', async () => {
  const { operator, until, letSlowOnesFinish } = await servedWork(['A slow one']);
  await operator.setCap({ maxUsd: 5 });
  await until('running');

  expect(await operator.stopWatcher()).toMatchObject({ isRunning: false });
  letSlowOnesFinish();
  await operator.setCap({ maxUsd: 1 });
  await until('in review');

  const bare = await served();
  await bare.operator.setCap({ maxUsd: 1 });
  await expect
    .poll(bare.viewer.watcher, patiently)
    .toMatchObject({ isRunning: false, problem: expect.stringMatching(/git/) });
});
