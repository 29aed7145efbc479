import { expect, test, vi } from 'vitest';
import { councilOf, decide, leadersOf, task, worker } from '../../test/support/council.js';

const requiring = (require, at) => ({ constitution: { boundaries: [{ id: 'rule', require, at }] } });

test('a position that crosses a boundary is rejected, and the next one leads', async () => {
  const agents = [worker('dear', 0.9, { costUsd: 5 }), worker('cheap', 0.5, { costUsd: 1 })];

  expect(leadersOf(await decide(agents, requiring('position.costUsd <= 2')))).toEqual(['cheap']);
});

test('a boundary that cannot be evaluated is crossed', async () => {
  const decision = await decide([worker('unpriced')], requiring('position.costUsd <= 2'));

  expect(decision.reason).toBe('policy_denied');
  expect(decision.detail).toContain('unpriced is barred by rule: it cannot be evaluated');
});

test('a rule can ask whether a figure is known', async () => {
  const decision = await decide(
    [worker('unpriced')],
    requiring('!has(position.costUsd) || position.costUsd < 2'),
  );

  expect(decision.status).toBe('committed');
});

test('a boundary blocks an execution on its inputs, and a person cannot pass it', async () => {
  const execute = vi.fn(() => ({ output: { amount: 5000 } }));
  const subtasks = [
    { id: 'size', capability: 'coding' },
    { id: 'trade', capability: 'coding', dependsOn: ['size'] },
  ];
  const options = requiring('subtask.id != "trade" || inputs.size.amount < 1000', 'execution');
  const council = await councilOf([worker('a', 0.8, { execute })], options);

  expect((await council.submit(task('t1', { subtasks }))).reason).toBe('policy_denied');
  await expect(council.approve({ taskId: 't1' })).rejects.toMatchObject({ code: 'nothing_to_approve' });
  expect((await council.reassign({ taskId: 't1', agent: 'a' })).reason).toBe('policy_denied');
  expect(execute).toHaveBeenCalledTimes(1);
});

test('a boundary can speak of the attempt', async () => {
  const decision = await decide([worker('a')], { ...requiring('attempt == 1'), check: () => false });

  expect(decision.reason).toBe('policy_denied');
  expect(leadersOf(decision)).toEqual(['a']);
});

test('a preference settles a close contest, and not a clear one', async () => {
  const constitution = {
    preferences: [{ id: 'local', when: 'agent.id.startsWith("local")', strength: 0.1 }],
  };
  const leaderAgainst = async (rival) =>
    leadersOf(await decide([worker('hosted', rival), worker('local', 0.6)], { constitution }));

  expect(await leaderAgainst(0.65)).toEqual(['local']);
  expect(await leaderAgainst(0.95)).toEqual(['hosted']);
});

test.each(['position.costUsd <', 'process.exit(1)', '1 + 1'])(
  '%j is refused when the council opens',
  async (rule) => {
    await expect(councilOf([], requiring(rule))).rejects.toThrow('constitution.boundaries.0.require');
  },
);

test('a misspelt field is refused, where it would switch a rule off', async () => {
  await expect(councilOf([], requiring('!has(position.costusd) || position.costUsd < 2'))).rejects.toThrow(
    /There is no position\.costusd\. Did you mean "costUsd"\?$/,
  );
});

const nestedLoops = Array.from({ length: 10 }).reduce(
  (inner, _, depth) => `[1,2,3,4,5,6,7,8,9,10].all(v${depth}, ${inner})`,
  'true',
);

test.each([nestedLoops, '!task.description.matches("^(a+)+$")'])(
  'a boundary that would never end is crossed at its deadline',
  async (rule) => {
    const input = task('t1', { description: `${'a'.repeat(60)}!` });
    const decision = await decide([worker('a')], requiring(rule), input);

    expect(decision.reason).toBe('policy_denied');
    expect(decision.detail).toContain('it takes longer than 250 ms');
  },
);

test('a preference that would never end adds nothing, and the next one counts', async () => {
  const preferences = [
    { id: 'endless', when: `agent.id == "a" && ${nestedLoops}`, strength: 0.2 },
    { id: 'plain', when: 'agent.id == "b"', strength: 0.1 },
  ];

  const decision = await decide([worker('a'), worker('b')], { constitution: { preferences } });
  expect(leadersOf(decision)).toEqual(['b']);
});
