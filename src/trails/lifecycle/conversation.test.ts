import { expect, test } from 'vitest';
import { memoryTrailStore } from '../../stores/memory/trail-store.js';
import { fixTask, MINUTE, someTrails } from '../trails.fixture.js';

async function answered(options = {}) {
  const { trails, clock } = await someTrails(options);
  const chat = trails.conversation({ id: 'chat' });
  const { taskId } = await chat.prompt({ text: fixTask(1) });
  await chat.returned({ capability: 'grep', ok: true });
  await chat.delivered({ tokens: 700 });

  return {
    trails,
    clock,
    chat,
    taskId,
    task: async () => (await trails.log()).find(({ id }) => id === taskId),
  };
}

test.each(['what is the weather in Oslo tomorrow', 'Thanks, that worked!'])(
  '"%s" accepts the task',
  async (text) => {
    const { chat, task } = await answered();
    await chat.prompt({ text });

    expect(await task()).toMatchObject({ outcome: 'accepted', basis: 'next-message', tokens: 700 });
  },
);

test.each([
  "no, that's wrong",
  'That didnt work',
  'it still fails',
  'Thanks, but that is not what I asked for',
  'you broke the build',
  'ok, try again',
  'undo that',
  'wrong file',
  'I get the same error',
  'the tests are failing now',
  '不对，再来',
  'Das stimmt nicht',
  fixTask(1),
])('"%s" is never taken for acceptance', async (text) => {
  const { chat, task, taskId } = await answered();
  expect(await chat.prompt({ text })).toMatchObject({ kind: 'iterated', taskId });

  await chat.delivered();
  await chat.end();
  expect((await task()).outcome).toBe('iterated');
});

test('"go on" extends the task at no cost and restarts its timer', async () => {
  const { chat, clock, task } = await answered();
  clock.now += 29 * MINUTE;
  await chat.prompt({ text: 'go on' });
  await chat.delivered({ tokens: 100 });
  clock.now += 29 * MINUTE;
  expect((await task()).outcome).toBe('open');

  clock.now += MINUTE;
  expect(await task()).toMatchObject({ outcome: 'accepted', basis: 'guess', tokens: 800 });
});

test('an idle task can be ignored instead', async () => {
  const { clock, task } = await answered({ lifecycle: { onIdle: 'ignore' } });
  clock.now += 30 * MINUTE;

  expect(await task()).toBeUndefined();
});

test('a task that is unanswered at the end is abandoned', async () => {
  const { chat, task } = await answered();
  await chat.prompt({ text: 'yes' });
  await chat.end();

  expect((await task()).outcome).toBe('abandoned');
});

test('a later verdict replaces a guess and its deposit', async () => {
  const { trails, chat, taskId } = await answered();
  await chat.end();
  expect((await trails.graph()).edges[0].pheromone).toBeCloseTo(0.05 + 0.3 * 0.5 * (1000 / 700));

  expect(await chat.verdict('abandoned')).toEqual({ kind: 'recorded', taskId });
  expect((await trails.graph()).edges).toEqual([
    { from: null, to: 'grep', pheromone: 0.05, successes: 0, failures: 1 },
  ]);
});

test('parallel calls and interleaved conversations keep their own buffers', async () => {
  const { trails } = await someTrails();
  const [a, b] = ['a', 'b'].map((id) => trails.conversation({ id }));

  await Promise.all([
    a.prompt({ text: 'first task' }),
    b.prompt({ text: 'second task' }),
    a.invoked({ capability: 'grep', callId: '1' }),
    a.invoked({ capability: 'edit', callId: '2' }),
    b.returned({ capability: 'weather', ok: true }),
    a.returned({ capability: 'edit', callId: '2', ok: false }),
    a.returned({ capability: 'grep', callId: '1', ok: true }),
    a.returned({ capability: 'grep', callId: '1', ok: true }),
  ]);

  expect(Object.fromEntries((await trails.log()).map(({ task, calls }) => [task, calls]))).toEqual({
    'first task': [
      { capability: 'grep', ok: true },
      { capability: 'edit', ok: false },
    ],
    'second task': [{ capability: 'weather', ok: true }],
  });
});

test('a resent message gets its first answer, and hints can be read back', async () => {
  const { trails, learnFixes } = await someTrails();
  await learnFixes(10);
  const chat = trails.conversation({ id: 'chat' });
  const turn = await chat.prompt({ text: fixTask(2), key: 'm1' });

  expect(turn.hint).toMatch(/grep\b.* edit, then jest/);
  expect(await chat.prompt({ text: fixTask(2), key: 'm1' })).toEqual(turn);
  expect(await chat.turns()).toEqual([turn]);
});

test('an event of a long task reads no more than one of a short task', async () => {
  const store = memoryTrailStore();
  const sizes = [];
  const read = async (selection) => {
    const entries = await store.read(selection);
    if (selection.stream.startsWith('open/')) sizes.push(entries.length);
    return entries;
  };
  const { chat, task } = await answered({ store: { ...store, read } });

  for (let call = 0; call < 200; call++) await chat.returned({ capability: 'edit', ok: true });

  expect((await task()).calls).toHaveLength(201);
  expect(Math.max(...sizes)).toBe(2);
});

test('a process follows what another adds to its open task, resolves or forgets', async () => {
  const store = memoryTrailStore();
  const { trails, chat } = await answered({ store });
  const other = (await someTrails({ store })).trails;
  const elsewhere = other.conversation({ id: 'chat' });
  const routes = async () =>
    (await trails.log()).map(({ calls }) => calls.map(({ capability }) => capability));

  await elsewhere.returned({ capability: 'edit', ok: true });
  const { taskId } = await elsewhere.prompt({ text: 'what is the weather in Oslo tomorrow' });
  await chat.returned({ capability: 'weather', ok: true });
  expect((await routes()).sort()).toEqual([['grep', 'edit'], ['weather']]);

  await other.forget({ taskId });
  await chat.end();
  expect(await routes()).toEqual([['grep', 'edit']]);
});

test('a misspelt key is refused, and puts no verdict on another task', async () => {
  const { trails, task } = await answered();

  await expect(trails.verdict({ id: 'another', outcome: 'abandoned' })).rejects.toThrow(
    'id is not a known key',
  );
  expect(() => trails.conversation({ id: 'chat', scop: 'acme' })).toThrow('Did you mean "scope"?');
  expect((await task()).outcome).toBe('open');
});
