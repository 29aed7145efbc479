import { expect, test } from 'vitest';
import { createEvaluator, openTrails } from '../entries/trails.js';

/** Runs that the actor all claims. Every fourth failed, and says so in its text. */
function labelled(count, prefix = 'run') {
  return Array.from({ length: count }, (_, index) => {
    const succeeded = index % 4 !== 0;
    return {
      id: `${prefix}-${index}`,
      task: succeeded ? 'good' : 'bad',
      calls: [],
      claimed: true,
      succeeded,
    };
  });
}

const sound = ({ task }) => task === 'good';

async function withUnclearRuns(options) {
  const trails = await openTrails();
  const run = { task: 'bad', calls: [], outcome: 'accepted' };

  await trails.record({ ...run, id: 'clear' });
  await trails.record({ ...run, id: 'older', guessed: true });
  await trails.record({ ...run, id: 'newer', guessed: true });
  return { trails, evaluator: createEvaluator(trails, { budget: 1000, ...options }) };
}

test('judges only guessed outcomes, newest first, until the budget is spent', async () => {
  const { trails, evaluator } = await withUnclearRuns({ judge: sound, budget: 41 });
  await evaluator.measure(labelled(40));

  expect(await evaluator.review()).toMatchObject({ isOn: true, judged: 1, budgetLeft: 0 });
  expect((await trails.log()).map(({ outcome }) => outcome)).toEqual(['abandoned', 'accepted', 'accepted']);
});

test.each([
  ['is not measured', sound, 0, 'no labelled run'],
  ['is measured on too little', sound, 4, 'too little evidence'],
  ["shares the actor's errors", () => true, 40, "repeated 10 of the actor's 10"],
  ['always contradicts the actor', () => false, 40, 'the judge made 30 errors'],
  ['throws', () => Promise.reject(new Error('down')), 40, 'no labelled run'],
])('stays off, and says why, when the judge %s', async (_, judge, count, reason) => {
  const { evaluator } = await withUnclearRuns({ judge });
  await evaluator.measure(labelled(count));

  expect(await evaluator.review()).toMatchObject({
    isOn: false,
    judged: 0,
    reason: expect.stringContaining(reason),
  });
});

test('turns itself off when later labels show an overlap', async () => {
  const { evaluator } = await withUnclearRuns({ judge: (run) => run.id.startsWith('late') || sound(run) });

  expect((await evaluator.measure(labelled(40))).isOn).toBe(true);
  expect((await evaluator.measure(labelled(80, 'late'))).isOn).toBe(false);
});
