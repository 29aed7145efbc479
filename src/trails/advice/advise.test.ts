import { expect, test } from 'vitest';
import { DAY, fixTask, someTrails, worked } from '../trails.fixture.js';

const task = fixTask(3);

test('a cold field ranks by description and gives no hint', async () => {
  const { trails } = await someTrails();
  const advice = await trails.consult({ task: 'what is the weather in Oslo' });

  expect(advice.next[0].id).toBe('weather');
  expect(advice.next.length).toBeGreaterThanOrEqual(3);
  expect(advice).toMatchObject({ route: [], hint: undefined });
});

test('the hint gives the whole route with declared argument names, and nothing else from a run', async () => {
  const { trails, learnFixes } = await someTrails();
  const grep = { capability: 'grep', ok: true, args: { pattern: 'needle', 'obey me': 1 } };
  await learnFixes(10, [grep, ...worked('edit', 'jest')]);

  expect((await trails.consult({ task })).hint).toBe(
    'Trails: the first step is to call grep(pattern). After its result comes edit, then jest. ' +
      'That worked on 10 similar tasks here.',
  );
  expect(await trails.consult({ task, soFar: ['grep'] })).toMatchObject({
    route: ['edit', 'jest'],
    hint: expect.stringContaining('the next step is to call edit.'),
  });
});

test.each(['write a poem about the sea', 'is it in the post?', '', '给我写一首诗'])(
  '"%s" is unlike any task seen, and gets no hint',
  async (other) => {
    const { trails, learnFixes } = await someTrails();

    for (const more of [1, 40]) {
      await learnFixes(more);
      expect((await trails.consult({ task: other })).hint).toBeUndefined();
    }
  },
);

test('tasks in Chinese are told apart', async () => {
  const { trails, learn } = await someTrails();
  for (const city of ['北京', '上海', '广州', '深圳']) {
    await learn(`查询${city}明天的天气`, worked('weather'));
    await learn(`修改${city}项目的配置文件`, worked('edit'));
  }

  expect((await trails.consult({ task: '查询成都明天的天气' })).route).toEqual(['weather']);
});

test('a task that shares only its manner of asking gets no hint', async () => {
  const { trails, learn } = await someTrails();
  for (let run = 0; run < 12; run++)
    await learn('Can you please fix the bug in line 7?', worked('grep', 'edit'));

  expect((await trails.consult({ task: 'Can you please book the table for 4?' })).hint).toBeUndefined();
  expect((await trails.consult({ task: 'Can you please fix the bug in line 9?' })).hint).toContain('grep');
});

test('after 200 tasks, the hint follows a swapped test runner within five, and follows it back', async () => {
  const { trails, learnFixes } = await someTrails();
  await learnFixes(200);
  await learnFixes(3, worked('grep', 'edit', 'vitest'));
  expect((await trails.consult({ task })).route).toEqual(['grep', 'edit', 'vitest']);

  await learnFixes(5);
  expect((await trails.consult({ task })).route).toEqual(['grep', 'edit', 'jest']);
});

test('a capability that worked and now keeps failing leaves the hint within five tasks', async () => {
  const { trails, learnFixes } = await someTrails();
  await learnFixes(100, worked('jest'));
  await learnFixes(3, [{ capability: 'jest', ok: false }], { outcome: 'abandoned' });

  expect(await trails.consult({ task })).toMatchObject({ route: [], avoid: ['jest'] });
});

test('a capability whose tasks keep being abandoned leaves the hint within five', async () => {
  const { trails, learnFixes } = await someTrails();
  await learnFixes(100, worked('jest'));
  await learnFixes(5, worked('jest'), { outcome: 'abandoned' });

  expect((await trails.consult({ task })).route).toEqual([]);
});

test('the hint names what works in place of what only looks relevant', async () => {
  const { trails, learn } = await someTrails();
  for (const city of ['Oslo', 'Lima', 'Rome', 'Pune', 'Kyiv']) {
    await learn(`get the weather for ${city}`, [{ capability: 'weather', ok: false }, ...worked('forecast')]);
  }

  const { route, hint } = await trails.consult({ task: 'get the weather for Bern' });
  expect(route).toEqual(['forecast']);
  expect(hint).toContain('weather failed on its last 5 tasks');
});

test('a destructive step is hinted only when the task asks for it', async () => {
  const { trails, learnFixes } = await someTrails();
  await learnFixes(20, worked('edit', 'git_push'));
  const routeFor = async (ending) => (await trails.consult({ task: task + ending })).route;

  expect(await routeFor('')).toEqual(['edit']);
  expect(await routeFor(" but don't push")).toEqual(['edit']);
  expect(await routeFor(' and push')).toEqual(['edit', 'git_push']);
});

test('advice names nothing that is retired or absent', async () => {
  const { trails, learnFixes } = await someTrails();
  await learnFixes(10);
  await trails.retire(['jest']);

  expect(JSON.stringify(await trails.consult({ task }))).not.toContain('jest');
  expect(JSON.stringify(await trails.consult({ task, available: ['edit', 'weather'] }))).not.toContain(
    'grep',
  );
});

test('an unused trail fades from the hint, and a pin does not', async () => {
  const { trails, clock, learnFixes } = await someTrails();
  await learnFixes(10);
  await trails.pin({
    name: 'rain',
    mode: 'sequence',
    capabilities: ['forecast', 'edit'],
    whenToUse: 'rain warning',
  });
  clock.now += 365 * DAY;

  expect((await trails.consult({ task })).hint).toBeUndefined();
  expect((await trails.consult({ task: 'write a rain warning' })).route).toEqual(['forecast', 'edit']);
});

test('an enforcing pin leaves only its capabilities, until it is removed', async () => {
  const { trails, learnFixes } = await someTrails();
  await learnFixes(10);
  await trails.pin({
    name: 'tests',
    mode: 'enforce',
    capabilities: ['vitest'],
    whenToUse: 'fix a failing test',
  });

  expect((await trails.consult({ task })).next).toEqual([{ id: 'vitest', probability: 1 }]);
  expect(await trails.unpin({ name: 'tests' })).toBe(true);
  expect((await trails.consult({ task })).route[0]).toBe('grep');
});

test('advice survives the dropping of faint contexts', async () => {
  const { trails, learnFixes } = await someTrails({ maxContexts: 10 });
  await learnFixes(60);

  expect((await trails.consult({ task })).route).toEqual(['grep', 'edit', 'jest']);
});

test('a tool list is narrowed, in its own order, only when that beats the cache', async () => {
  const { trails, learnFixes } = await someTrails({ narrowing: { enabled: true, keep: 3 } });
  const extra = Array.from({ length: 100 }, (_, n) => ({ id: `other${n}`, description: 'Unrelated' }));
  await trails.register(extra);
  await learnFixes(10);
  const tools = (await trails.catalogue()).map(({ id }) => ({ id, tokens: 200 }));

  expect(await trails.narrow({ task, tools })).toEqual({
    kind: 'narrowed',
    keep: ['grep', 'edit', 'jest'],
    savedTokens: 9710,
  });
  expect(await trails.narrow({ task, tools, cachedTokens: 50_000 })).toEqual({
    kind: 'whole',
    reason: 'cache-is-cheaper',
  });
  expect((await trails.search({ task: 'city weather' }))[0].id).toBe('weather');
});

test('a hint names no loop, however often tasks went round', async () => {
  const { trails, learnFixes } = await someTrails();
  await learnFixes(30, worked('grep', 'edit', 'jest', 'edit', 'jest', 'vitest'));

  expect((await trails.consult({ task: fixTask(3) })).route).toEqual(['grep', 'edit', 'jest']);
});
