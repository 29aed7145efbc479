import { expect, test } from 'vitest';
import { councilOf, decide, leadersOf, task, voter, worker } from '../../../test/support/council.js';
import { seededRandom } from '../../base/random.js';
import { narrate } from '../narrate.js';

/**
 * Simulated agents that neither bid nor quote: a cheap one that is right on 60% of tasks, and one that is right on
 * 90% at ten times the price. Returns who went first in the last 30 of 80 tasks, and the last reason given.
 */
async function afterLearning(leak) {
  const random = seededRandom(1, 'price');
  let difficulty;
  let isRight;
  const agent = (id, skill, costUsd) => ({
    id,
    skills: ['coding'],
    execute() {
      isRight = difficulty < skill;
      return { output: id, costUsd };
    },
  });
  const check = () => isRight || random() < leak;
  const council = await councilOf([agent('cheap', 0.6, 0.1), agent('strong', 0.9, 1)], { check });

  const firsts = [];
  for (let index = 0; index < 80; index++) {
    difficulty = (index * 0.618) % 1;
    const decision = await council.submit(task(`t${index}`));
    if (decision.status === 'committed')
      await council.reportOutcome({ taskId: decision.id, quality: +isRight });
    firsts.push(leadersOf(decision)[0]);
  }
  return { firsts: new Set(firsts.slice(50)), reason: await reasonIn(council, 't79') };
}

async function reasonIn(council, id) {
  return narrate((await council.trace(id)).find(({ type }) => type === 'elected')).text;
}

test('behind a sound check, the cheap agent goes first, with no setting', async () => {
  const { firsts, reason } = await afterLearning(0);

  expect(firsts).toEqual(new Set(['cheap']));
  expect(reason).toMatch(
    /^cheap leads: less likely to succeed than strong .*, but \$0\.90 cheaper, and worth a try/,
  );
});

test('behind a check that passes wrong work, the strong agent does', async () => {
  const { firsts, reason } = await afterLearning(0.7);

  expect(firsts).toEqual(new Set(['strong']));
  expect(reason).toMatch(
    /^strong leads: likelier .* worth \$0\.90 more, as about \d\d% of wrong work may be accepted$/,
  );
});

test('the less a result is worth, the more the price counts', async () => {
  const agents = [worker('cheap', 0.6, { costUsd: 0.1 }), worker('strong', 0.95, { costUsd: 1.2 })];
  const orderAt = async (taskValueUsd) =>
    leadersOf(await decide(agents, { check: () => false, policy: { taskValueUsd } }));

  expect(await orderAt(4)).toEqual(['cheap', 'strong']);
  expect(await orderAt(100)).toEqual(['strong', 'cheap']);
});

test('by default a third attempt goes only to an agent that has had none', async () => {
  const attemptsOf = async (ids, policy) =>
    leadersOf(
      await decide(
        [...ids].map((id) => worker(id)),
        { check: () => false, policy },
      ),
    ).length;

  expect(await attemptsOf('ab')).toBe(2);
  expect(await attemptsOf('abcd')).toBe(3);
  expect(await attemptsOf('abcd', { maxRounds: 2 })).toBe(2);
});

const priced = (id, confidence, costUsd, methods) => worker(id, confidence, { costUsd, ...methods });

test.each([
  [[worker('a')], 'a leads: no other agent can take it now'],
  [
    [priced('a', 0.8, 0.2), priced('b', 0.81, 0.5)],
    'a leads: about as likely to succeed as b (84% against 85%), and $0.30 cheaper',
  ],
  [
    [priced('a', 0.9, 1), priced('b', 0.5, 0.1)],
    'a leads: likelier to succeed than b (92% against 60%), which is worth $0.90 more, as nothing checks the work',
  ],
  [
    [worker('a', 0.8), worker('b', 0.85), voter('v', 'a')],
    'a leads: more than two thirds of the voters chose it',
  ],
  [
    [worker('a', 0.8, { argue: () => ({ text: 'No', attacks: ['b'] }) }), worker('b', 0.85)],
    'a leads: it made a stronger case than b',
  ],
])('an election says why, in plain words (%#)', async (agents, reason) => {
  const council = await councilOf(agents);
  await council.submit(task());

  expect(await reasonIn(council, 't1')).toBe(reason);
});

test("a trace never borrows git's words", async () => {
  const council = await councilOf([worker('a', 0.8), worker('b', 0.81), voter('v', 'a')], {
    quorum: 'human_in_the_loop',
  });
  await council.submit(task());
  await council.approve({ taskId: 't1' });

  expect(JSON.stringify((await council.trace('t1')).map(narrate))).not.toMatch(/commit|conflict|_/);
});
