import { expect, test } from 'vitest';
import { memoryTrailStore } from '../../stores/memory/trail-store.js';
import { DAY, fixTask, someTrails, worked } from '../trails.fixture.js';

const task = fixTask(3);

test('a forgotten tool is gone from advice, tasks and pins, and the rest of each stays', async () => {
  const { trails, learn, learnFixes } = await someTrails();
  await learnFixes(10);
  await learn('run the tests', worked('jest'));
  await learn('is it raining', worked('weather'), { loaded: ['jest'] });
  await trails.hint({ id: 'live', task });
  await trails.pin({ name: 'both', capabilities: ['edit', 'jest'], whenToUse: 'release' });
  await trails.pin({ name: 'only', capabilities: ['jest'], whenToUse: 'nightly' });

  expect(await trails.forget({ capability: 'jest' })).toEqual({ tasks: 12 });

  const all = [await trails.export(), await trails.log(), await trails.graph(), await trails.report()];
  expect(JSON.stringify(all)).not.toContain('jest');
  expect((await trails.consult({ task })).route).toEqual(['grep', 'edit']);
  expect(await trails.graph()).toMatchObject({ runs: 11, pins: [{ name: 'both', capabilities: ['edit'] }] });
});

test('a task is forgotten even while the embedder is broken', async () => {
  const store = memoryTrailStore();
  await (await someTrails({ store })).learnFixes(2);
  const { trails } = await someTrails({ store, embedder: { id: 'a', embed: () => [] } });

  expect(await trails.forget({ taskId: 'run-0' })).toEqual({ tasks: 1 });
  expect(await trails.log()).toHaveLength(1);
});

async function retained() {
  const store = memoryTrailStore();
  const { trails, clock, learnFixes } = await someTrails({ store, privacy: { runDays: 120 } });
  await learnFixes(10);

  const start = clock.now;
  const useOn = (day) => {
    clock.now = start + day * DAY;
    return trails.consult({ task });
  };
  const stored = async (stream) => (await store.read({ stream })).filter((entry) => entry.task).length;
  return { trails, clock, useOn, stored };
}

test('a clock that is fast, now and then, erases nothing', async () => {
  const { trails, useOn } = await retained();
  const before = [await useOn(0), await trails.log()];

  for (const day of [200, 200.5, 201, 0, 300, 0, 400]) await useOn(day);
  expect([await useOn(0), await trails.log()]).toEqual(before);
});

test('what has expired is hidden at once, and erased on the third day of use', async () => {
  const { trails, useOn, stored } = await retained();

  await useOn(100);
  await useOn(101);
  expect((await trails.log())[0].task).toBeUndefined();
  expect(await stored('texts/')).toBe(10);

  await useOn(130);
  expect(await trails.log()).toEqual([]);
  expect([await stored('texts/'), await stored('runs/')]).toEqual([0, 10]);

  await useOn(131);
  await useOn(132);
  expect(await stored('runs/')).toBe(0);
});
