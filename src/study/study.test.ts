import fc from 'fast-check';
import { expect, test } from 'vitest';
import { settingsSchema } from '../trails/settings.js';
import { ABLATIONS, ablatedArms, LIVE_AXES, mainArm } from './arms.js';
import { bootstrap } from './bootstrap.js';
import { runStudy } from './study.js';
import { generateWorkload } from './workloads/generate.js';
import { schedule } from './workloads/schedule.js';

const settings = settingsSchema.parse({});
const plan = { settings, axes: [], onProgress() {} };

function leavesOf(value, path = '') {
  if (typeof value !== 'object') return [`${path}=${value}`];
  return Object.entries(value).flatMap(([key, each]) => leavesOf(each, `${path}.${key}`));
}

test.each(Object.keys(ABLATIONS).filter((axis) => !LIVE_AXES.includes(axis)))(
  'the %s axis changes one thing',
  (axis) => {
    const variants = ablatedArms([axis], settings);
    const arms = [mainArm(settings), ...variants];

    for (const { name, against, ...variant } of variants) {
      const reference = leavesOf(arms.find((arm) => arm.name === against));
      expect(
        leavesOf(variant).filter((leaf) => !reference.includes(leaf)),
        name,
      ).toHaveLength(1);
    }
  },
);

test('no attempt at a task is predicted from another attempt at it', async () => {
  const catalogue = [...'abcdefgh'].map((id) => ({ id, kind: 'tool', description: '' }));
  const runs = Array(30).fill({ task: 'the one task', calls: [{ capability: 'e', ok: true }] });

  const { arms } = await runStudy({ catalogue, runs }, plan);

  expect(arms[0].figures.hintCoverage).toEqual({ value: 0, low: null, high: null });
  expect(arms.find(({ name }) => name === 'nearest tasks').figures.top1.value).toBe(0);
});

test('history is learned by trails and their rivals, and is not scored', async () => {
  const catalogue = [...'abcdefgh'].map((id) => ({ id, kind: 'tool', description: '' }));
  const runOf = (index) => ({ task: `mail letter ${index}`, calls: [{ capability: 'e', ok: true }] });
  const history = Array.from({ length: 12 }, (_, index) => ({ ...runOf(index), history: true }));

  const { workload, arms } = await runStudy({ catalogue, runs: [runOf(99), ...history] }, plan);

  expect(workload).toMatchObject({ historyRuns: 12, tasks: 1 });
  expect(arms[0].figures.hintCoverage.value).toBe(100);
  expect(arms.find(({ name }) => name === 'nearest tasks').figures.top1.value).toBe(100);
});

test('each turn of a reference conversation is a task, and a recorded one stays whole', () => {
  const run = { task: 'first', followUps: ['second'], calls: [{ capability: 'a', ok: true, turn: 1 }] };

  expect(schedule([run], 1).tasks).toHaveLength(2);
  expect(schedule([{ ...run, success: true }], 1).tasks).toHaveLength(1);
});

test('repeating the tasks within each group does not narrow an interval', () => {
  const mean = (sample) => sample.flat().reduce((total, value) => total + value) / sample.flat().length;
  const intervalAt = (size) =>
    bootstrap(
      [0, 1, 1, 0, 1, 0, 1, 1].map((value) => Array(size).fill(value)),
      mean,
      1,
    );

  expect(intervalAt(20)).toEqual(intervalAt(1));
  expect(intervalAt(1).high - intervalAt(1).low).toBeGreaterThan(0.5);
});

test('a cost per success has no upper bound where one group holds every success', () => {
  const costPerSuccess = (sample) => sample.length / sample.filter(Boolean).length;

  expect(bootstrap([1, 0, 0, 0, 0, 0], costPerSuccess, 1)).toEqual({ value: 6, low: 2, high: null });
});

test('a generated catalogue has the size asked for, every kind, and all that its tasks need', () => {
  const property = fc.property(fc.integer({ min: 20, max: 2000 }), fc.nat(), (capabilities, seed) => {
    const { catalogue, runs } = generateWorkload({ capabilities, tasks: 40, drift: true, seed });
    const ids = new Set(catalogue.map(({ id }) => id));

    expect(ids.size).toBe(capabilities);
    expect(new Set(catalogue.map(({ kind }) => kind)).size).toBe(3);
    expect(runs.flatMap(({ calls }) => calls).filter(({ capability }) => !ids.has(capability))).toEqual([]);
  });
  fc.assert(property, { numRuns: 5, examples: [[2000, 1]] });
});

test('drift changes the working capability in the second half alone', () => {
  const deeds = (drift) =>
    generateWorkload({ capabilities: 20, tasks: 4, drift, seed: 1 }).runs.map(
      ({ calls }) => calls[1].capability,
    );

  expect(deeds(true).map((id, index) => id === deeds(false)[index])).toEqual([true, true, false, false]);
});
