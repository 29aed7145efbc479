import { DatabaseSync } from '@photostructure/sqlite';
import { expect, onTestFinished, test, vi } from 'vitest';
import { councilOf, never, storePath, task, worker } from '../../../test/support/council.js';
import { SqliteCouncilStore } from '../../stores/sqlite/council-store.js';
import { verifyExport } from './formats.js';
import { pruneTasks } from './prune.js';

const CUT = 100;
const agent = worker('a', 0.8, {
  execute: ({ task }) => (task.id === 'running' ? never() : { output: task.id }),
});

/** A council whose clock stands before the cut until a test moves it. */
async function councilWith(...ids) {
  const path = storePath();
  const clock = { now: 1 };
  const policy = { quorum: { default: 'none', overrides: { trade: 'human_in_the_loop' } } };
  const council = await councilOf([agent], { path, policy, now: () => clock.now });
  for (const id of ids) await council.submit(task(id));

  const store = new SqliteCouncilStore(path);
  onTestFinished(() => store.close());
  const prune = (options) => pruneTasks(store, { before: CUT, now: 500, spared: new Set(), ...options });
  const listed = async () => (await council.list()).map(({ id }) => id).sort();
  return { path, clock, council, store, prune, listed };
}

test('only old tasks that are over and that nothing needs are pruned', async () => {
  const { clock, council, prune, listed } = await councilWith('old', 'spared', 'rated lately');
  await council.submit(task('held', { subtasks: [{ id: 'work', capability: 'trade' }] }));
  await council.submit(task('running'), { wait: false });
  clock.now = CUT;
  await council.submit(task('new'));
  await council.reportOutcome({ taskId: 'rated lately', quality: 0 });

  expect(await prune({ isDryRun: true })).toMatchObject({ count: 2 });
  expect(await prune({ spared: new Set(['spared']) })).toEqual({ count: 1, unverified: [] });

  expect(await listed()).toEqual(['held', 'new', 'rated lately', 'running', 'spared']);
  expect(await council.approve({ taskId: 'held' })).toMatchObject({ status: 'committed' });
  expect(await council.audit()).toMatchObject({ ok: true });
});

test('a pruned task keeps its seals, its root and its effect on reputation', async () => {
  const { path, council, prune } = await councilWith('one', 'two');
  await council.reportOutcome({ taskId: 'one', quality: 0.2 });
  const [reputations, verified, evidence] = [
    await council.reputations(),
    await council.verify('one'),
    await council.export('one'),
  ];

  await prune();

  const later = await councilOf([agent], { path, now: () => 1 });
  expect(await later.reputations()).toEqual(reputations);
  expect(await later.verify('one')).toEqual({ ...verified, prunedAt: 500 });
  expect(await later.audit()).toMatchObject({ ok: true, seals: 5 });
  expect(verifyExport(evidence, later.publicKey())).toEqual(verified);
});

test('a pruned task cannot be read, rated or paid for again', async () => {
  const { council, prune } = await councilWith('old');
  await prune();

  const calls = [
    () => council.trace('old'),
    () => council.export('old'),
    () => council.reportOutcome({ taskId: 'old', quality: 0 }),
    () => council.submit(task('old')),
  ];
  for (const call of calls)
    await expect(call()).rejects.toMatchObject({
      code: 'unknown_task',
      message: expect.stringContaining('was pruned'),
    });
});

test('the feed skips what was pruned, and goes on from where it was', async () => {
  const { clock, council, prune } = await councilWith('first', 'kept', 'last');
  const [feed, end] = [await council.feedSince(0), await council.feedEnd()];
  await prune({ spared: new Set(['kept']) });

  const kept = feed.filter(({ taskId }) => taskId === 'kept');
  expect([await council.feedSince(0), await council.feedSince(0, 2)]).toEqual([kept, kept.slice(0, 2)]);
  expect(await council.feedEnd()).toBe(end);

  clock.now = CUT;
  await council.submit(task('next'));
  expect(await council.feedSince(end, 1)).toMatchObject([{ position: end + 1, taskId: 'next' }]);
  expect(await council.audit()).toMatchObject({ ok: true });
});

test('a task that was tampered with is not pruned, so the proof stays', async () => {
  const { path, council, prune } = await councilWith('changed', 'sound');
  const database = new DatabaseSync(path);
  database.exec(`UPDATE steps SET json = replace(json, '"output":"changed"', '"output":"forged"')`);
  database.close();

  expect(await prune()).toMatchObject({ count: 1, unverified: [{ taskId: 'changed' }] });
  expect(await council.audit()).toMatchObject({ ok: false, taskId: 'changed' });
});

test('an outcome that is reported at the last moment keeps its task', async () => {
  const { council, store, prune, listed } = await councilWith('old');
  vi.spyOn(store, 'prune').mockImplementationOnce(async (...given) => {
    await council.reportOutcome({ taskId: 'old', quality: 0 });
    return store.prune(...given);
  });

  expect(await prune()).toMatchObject({ count: 0 });
  expect(await listed()).toEqual(['old']);
});
