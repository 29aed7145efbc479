import { expect, test, vi } from 'vitest';
import { councilOf, reviewer, task, worker } from '../../test/support/council.js';

async function recorded(options) {
  const agents = [
    worker('a', 0.9),
    worker('b', 0.6),
    reviewer('x', true),
    reviewer('y', true),
    reviewer('z', false),
  ];
  const council = await councilOf(agents, { quorum: 'majority', ...options });
  await council.submit(task());

  const spies = agents.flatMap((agent) => [vi.spyOn(agent, 'bid'), vi.spyOn(agent, 'execute')]);
  return { council, calls: () => spies.flatMap((spy) => spy.mock.calls) };
}

test('with no change, a replay gives the same decision, and calls and stores nothing', async () => {
  const { council, calls } = await recorded({ check: ({ output }) => output === 'b' });
  const before = await council.trace('t1');

  const { original, replayed, unknown } = await council.replay('t1');

  expect(replayed).toEqual(original);
  expect([unknown, calls()]).toEqual([[], []]);
  expect(await council.trace('t1')).toEqual(before);
});

test('a stricter quorum rejects what was committed', async () => {
  const { council } = await recorded();

  const { replayed } = await council.replay('t1', {
    policy: { quorum: { default: 'unanimous' }, maxRounds: 1 },
  });

  expect(replayed).toMatchObject({ status: 'escalated', reason: 'not_unanimous' });
});

test('it says where the record cannot tell', async () => {
  const { council } = await recorded();

  const { replayed, unknown } = await council.replay('t1', { without: ['A'] });

  expect(replayed).toMatchObject({ status: 'running', subtasks: [{ leader: 'b' }] });
  expect(unknown).toEqual([{ method: 'execute', agent: 'b', subtask: 'work', round: 1 }]);
});

test("an agent's recorded attempt stands for the same try in another round", async () => {
  const { council } = await recorded({ check: ({ output }) => output === 'b' });

  const { replayed } = await council.replay('t1', { without: ['a'] });

  expect(replayed).toMatchObject({
    status: 'committed',
    subtasks: [{ output: 'b', attempts: [{ agent: 'b' }] }],
  });
});

test('another threshold or constitution changes who may lead', async () => {
  const { council } = await recorded();
  const reasonUnder = async (whatIf) => (await council.replay('t1', whatIf)).replayed.reason;

  expect(await reasonUnder({ policy: { minConfidence: 0.95 } })).toBe('confidence_below');
  expect(await reasonUnder({ constitution: { boundaries: [{ id: 'no', require: 'false' }] } })).toBe(
    'policy_denied',
  );
  await expect(council.replay('t1', { without: ['nobody'] })).rejects.toMatchObject({
    code: 'unknown_agent',
  });
});

async function reassigned() {
  const council = await councilOf([worker('a', 0.9), worker('b', 0.6)], { quorum: 'human_in_the_loop' });
  await council.submit(task());
  await council.reassign({ taskId: 't1', agent: 'b' });
  await council.approve({ taskId: 't1' });
  return council;
}

test('a replay goes on through the rulings of people', async () => {
  const { original, replayed, leftOut } = await (await reassigned()).replay('t1');

  expect(original).toMatchObject({ status: 'committed', subtasks: [{ output: 'b' }] });
  expect([replayed, leftOut]).toEqual([original, []]);
});

test('without the agent that a person named, it says which rulings it leaves out', async () => {
  const { replayed, leftOut } = await (await reassigned()).replay('t1', { without: ['b'] });

  expect(replayed).toMatchObject({ status: 'escalated', subtasks: [{ leader: 'a' }] });
  expect(leftOut.map(({ type }) => type)).toEqual(['reassigned', 'approved']);
});

test('an answer that was given after a reassignment is used', async () => {
  const { replayed, unknown, leftOut } = await (await reassigned()).replay('t1', { without: ['a'] });

  expect(replayed).toMatchObject({
    status: 'committed',
    subtasks: [{ output: 'b', attempts: [{ agent: 'b' }] }],
  });
  expect([unknown, leftOut]).toMatchObject([[], [{ type: 'reassigned' }]]);
});
