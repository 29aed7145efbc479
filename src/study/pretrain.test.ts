import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { openTrails, pretrain } from '../entries/trails.js';

const tasks = ['release a new version'];
const took = (ids, outcome = 'accepted') => ({
  outcome,
  calls: ids.map((capability) => ({ capability, ok: true })),
});

test('pins the route that accepted attempts converge on, however many others fail', async () => {
  const trails = await openTrails();
  const attempt = ({ attempt }) => (attempt > 3 ? took(['guess'], 'abandoned') : took(['test', 'build']));

  const [result] = await pretrain(trails, { tasks, attempt });

  expect(result).toMatchObject({ accepted: 3, agreeing: 3, pin: tasks[0] });
  expect((await trails.consult({ task: 'release version 2' })).hint).toContain(
    'call test. After its result comes build. This project follows that route',
  );
  expect(await trails.log()).toHaveLength(8);
});

test.each([
  ['disagree', ({ attempt }) => took([`tool${attempt % 2}`])],
  ['succeed only once', ({ attempt }) => took(['test'], attempt === 1 ? 'accepted' : 'abandoned')],
  ['call nothing', () => took([])],
])('pins nothing when the attempts %s', async (_, attempt) => {
  const trails = await openTrails();
  await pretrain(trails, { tasks, attempt });

  expect((await trails.graph()).pins).toEqual([]);
});

test('runs attempts side by side up to the limit, and outlasts one that throws', async () => {
  const running = { now: 0, most: 0 };
  async function attempt({ attempt }) {
    running.most = Math.max(running.most, ++running.now);
    await setImmediate();
    running.now--;

    if (attempt === 2) throw new Error('no sandbox');
    return took(['test']);
  }

  const [result] = await pretrain(await openTrails(), { tasks, attempt, parallel: 3 });

  expect(running.most).toBe(3);
  expect(result).toMatchObject({ accepted: 7, warnings: ['Attempt 2: no sandbox'] });
});

test("a pin replaces its own task's earlier pin, and never another's of the same name", async () => {
  const trails = await openTrails();
  const options = { tasks: [...tasks, 'fix a bug'], attempt: () => took(['test']), nameRoute: () => 'Check' };

  await pretrain(trails, options);
  await pretrain(trails, options);

  expect((await trails.graph()).pins.map(({ name }) => name).sort()).toEqual(['Check', 'Check 2']);
});

test('keeps the task as the name when naming fails', async () => {
  const nameRoute = () => Promise.reject(new Error('overloaded'));
  const [result] = await pretrain(await openTrails(), { tasks, attempt: () => took(['test']), nameRoute });

  expect(result).toMatchObject({ pin: tasks[0], warnings: ['Not named: overloaded'] });
});
