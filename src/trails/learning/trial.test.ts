import { expect, test } from 'vitest';
import { seededRandom } from '../../base/random.js';
import { fixTask, someTrails, worked } from '../trails.fixture.js';
import { chanceOfWithholding, newTrial, trialAfter } from './trial.js';

/** The task at which hints stop, if they do. `model` gives a simulated task's chance of success and its tokens. */
function stopOf(seed, tasks, model) {
  const random = seededRandom(seed);
  let trial = newTrial();

  for (let at = 0; at < tasks; at++) {
    const chance = chanceOfWithholding(trial, 0.1);
    const withheld = random() < chance;
    const [success, tokens] = model(!withheld, at);
    const outcome = random() < success ? 'accepted' : 'abandoned';

    trial = trialAfter(trial, {
      at,
      outcome,
      tokens: tokens && tokens * 3 ** random(),
      draw: { withheld, chance },
    });
    if (trial.suspension) return at;
  }
  return undefined;
}

const stopsIn100 = (tasks, model) =>
  Array.from({ length: 100 }, (_, seed) => stopOf(seed, tasks, model)).filter((at) => at !== undefined)
    .length;

test.each([
  ['lower success', (isHinted) => [isHinted ? 0.4 : 0.8]],
  ['double the tokens', (isHinted) => [0.8, isHinted ? 2000 : 1000]],
])('hints that %s stop within 300 tasks', (_, model) => {
  expect(stopsIn100(300, model)).toBeGreaterThanOrEqual(95);
});

test.each([
  ['change nothing', () => [0.7, 1000]],
  ['change nothing, while tasks get harder', (_, at) => [0.9 - at / 4000, 1000 + at]],
  ['buy more success with more tokens', (isHinted) => (isHinted ? [0.85, 1200] : [0.6, 1000])],
])('hints that %s seldom stop, however long they are watched', (_, model) => {
  expect(stopsIn100(2000, model)).toBeLessThan(5);
});

test('a harm that begins after long help is still found', () => {
  const model = (isHinted, at) => [isHinted ? (at < 2000 ? 0.9 : 0.4) : 0.8];
  expect(stopsIn100(2500, model)).toBeGreaterThanOrEqual(95);
});

test.each(['hint', 'conversation'])(
  'through `%s`, trails stop, say so once, and try again later',
  async (way) => {
    const warnings = [];
    const { trails, learn, learnFixes } = await someTrails({
      hints: { mode: 'show' },
      onWarning: (text) => warnings.push(text),
    });
    const calls = worked('grep', 'edit');
    await learnFixes(10, calls);

    let count = 0;
    async function isHinted() {
      const [id, task] = [`live-${count++}`, fixTask(1)];
      const chat = trails.conversation({ id });
      const { hint } = await (way === 'hint' ? trails.hint({ id, task }) : chat.prompt({ text: task }));

      const tokens = hint ? 5000 : 1000;
      if (way === 'hint') await learn(task, calls, { id, tokens });
      for (const call of calls) await chat.returned(call);
      await chat.delivered({ tokens });
      await chat.verdict('accepted');
      return Boolean(hint);
    }

    while (warnings.length === 0 && count < 300) await isHinted();
    expect(await isHinted()).toBe(false);
    expect(warnings).toEqual([expect.stringContaining('fewer tokens per success without them')]);
    expect(await trails.report()).toMatchObject({ mode: 'observe', suspension: { tasksLeft: 298 } });

    await trails.pin({ name: 'rule', capabilities: ['weather'], whenToUse: 'rain' });
    expect((await trails.hint({ id: 'pinned', task: 'rain' })).status).toBe('shown');

    await learnFixes(298, calls);
    expect(await trails.report()).toMatchObject({ mode: 'show', suspension: undefined });
    expect((await trails.hint({ id: 'again', task: fixTask(1) })).status).toMatch(/shown|withheld/);
  },
);
