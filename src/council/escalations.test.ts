import { expect, test, vi } from 'vitest';
import {
  bystander,
  councilOf,
  decide,
  leadersOf,
  never,
  storePath,
  task,
  worker,
} from '../../test/support/council.js';

const pair = (dependsOn = []) => [
  { id: 'first', capability: 'trade' },
  { id: 'second', capability: 'coding', dependsOn },
];

test('a result waits for a person across a restart, and approval lets its dependants run', async () => {
  const policy = {
    quorum: { default: 'none', overrides: { trade: 'human_in_the_loop' } },
    escalationTarget: 'desk',
  };
  const options = { path: storePath(), policy };
  const before = await councilOf([worker('a')], options);
  await before.submit(task('t1', { subtasks: pair(['first']) }));
  await before.close();

  const council = await councilOf([worker('a')], options);
  expect(await council.escalations()).toMatchObject([
    {
      subtaskId: 'first',
      reason: 'requires_human_approval',
      target: 'desk',
      onApproval: { kind: 'commit', output: 'a' },
    },
  ]);
  expect((await council.reputation('a')).attempts).toBe(0);

  expect((await council.approve({ taskId: 't1', by: 'operator' })).status).toBe('committed');
  expect(await council.escalations()).toEqual([]);
  expect(await council.reputation('a')).toMatchObject({ attempts: 2, successes: 2 });
  await expect(council.approve({ taskId: 't1' })).rejects.toMatchObject({ code: 'wrong_state' });
});

test('rejection ends the task as failed, and counts against the leader', async () => {
  const council = await councilOf([worker('a')], { quorum: 'human_in_the_loop' });
  await council.submit(task());

  expect(await council.reject({ taskId: 't1', note: 'Wrong.' })).toMatchObject({
    status: 'failed',
    detail: 'Wrong.',
  });
  expect(await council.reputation('a')).toMatchObject({ attempts: 1, successes: 0 });
});

test('with no bids there is nothing to approve, and a person can name a leader', async () => {
  const council = await councilOf([bystander('idle')]);

  expect(await council.submit(task())).toMatchObject({ status: 'escalated', reason: 'no_bids' });
  await expect(council.approve({ taskId: 't1' })).rejects.toMatchObject({ code: 'nothing_to_approve' });
  await expect(council.reassign({ taskId: 't1', agent: 'idel' })).rejects.toMatchObject({
    code: 'unknown_agent',
  });
  expect(await council.reassign({ taskId: 't1', agent: 'IDLE' })).toMatchObject({
    subtasks: [{ output: 'idle' }],
  });
});

test('a reassigned attempt is still checked, and is only one', async () => {
  const council = await councilOf([worker('a')], { check: () => false });
  await council.submit(task());

  const decision = await council.reassign({ taskId: 't1', agent: 'a' });

  expect(decision.reason).toBe('check_failed');
  expect(leadersOf(decision)).toHaveLength(3);
});

test('bids below the minimum escalate, and approval lets the best one work', async () => {
  const council = await councilOf([worker('a', 0.3), worker('b', 0.4)], { policy: { minConfidence: 0.5 } });

  expect((await council.submit(task())).reason).toBe('confidence_below');
  expect(leadersOf(await council.approve({ taskId: 't1' }))).toEqual(['b']);
});

test('of two escalated subtasks, a ruling must name one', async () => {
  const council = await councilOf([worker('a')], { quorum: 'human_in_the_loop' });
  await council.submit(task('t1', { subtasks: pair() }));

  await expect(council.approve({ taskId: 't1' })).rejects.toThrow('Name one: first, second.');
  expect((await council.approve({ taskId: 't1', subtaskId: 'second' })).status).toBe('escalated');
  expect((await council.approve({ taskId: 't1' })).status).toBe('committed');
});

test('of two people who rule at once, one is told that it is settled', async () => {
  const options = { path: storePath(), quorum: 'human_in_the_loop' };
  const [one, two] = [await councilOf([worker('a')], options), await councilOf([worker('a')], options)];
  await one.submit(task());

  const results = await Promise.allSettled([one.approve({ taskId: 't1' }), two.reject({ taskId: 't1' })]);

  expect(results.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
});

test('each rest is announced', async () => {
  const announce = vi.fn();
  const council = await councilOf([worker('a')], { quorum: 'human_in_the_loop', announce });

  await council.submit(task());
  await council.approve({ taskId: 't1' });

  expect(announce.mock.calls.map(([{ status }]) => status)).toEqual(['escalated', 'committed']);
});

const failing = { check: () => false, policy: { maxRounds: 5 } };
const within = (budget, extra) => task('t1', { budget, ...extra });

test('no attempt starts that the money cannot cover, until a person approves one', async () => {
  const council = await councilOf([worker('a', 0.8, { costUsd: 0.4 })], failing);

  expect(await council.submit(within({ usd: 1 }))).toMatchObject({ reason: 'over_budget', costUsd: 0.8 });
  expect(leadersOf(await council.approve({ taskId: 't1' }))).toHaveLength(3);
});

test('a leader that is too dear gives way to one that fits', async () => {
  const agents = [worker('dear', 0.9, { costUsd: 5 }), worker('cheap', 0.5, { costUsd: 1 })];

  expect(leadersOf(await decide(agents, {}, within({ usd: 1 })))).toEqual(['cheap']);
});

test('parallel attempts share one budget', async () => {
  const decision = await decide(
    [worker('a', 0.8, { costUsd: 0.6 })],
    {},
    within({ usd: 1 }, { subtasks: pair() }),
  );

  expect(decision).toMatchObject({ reason: 'over_budget', costUsd: 0.6 });
});

test('an attempt of unknown cost is the last one under a budget', async () => {
  const decision = await decide([worker('a')], failing, within({ usd: 100 }));

  expect(decision).toMatchObject({ reason: 'over_budget', costUsd: undefined });
  expect(leadersOf(decision)).toHaveLength(1);
});

test('tokens spent on bids count against the budget', async () => {
  const bid = () => ({ confidence: 0.8, subtasks: ['work'], tokens: 100, spent: { tokens: 950 } });

  expect(await decide([worker('a', 0.8, { bid })], {}, within({ tokens: 1000 }))).toMatchObject({
    reason: 'over_budget',
    tokens: 950,
  });
});

test('a budget of time cuts a running attempt short, and allows no other', async () => {
  let now = 0;
  const execute = () => {
    now = 50;
    return never();
  };

  const decision = await decide([worker('a', 0.8, { execute })], { now: () => now }, within({ ms: 50 }));

  expect(decision).toMatchObject({ reason: 'over_budget', absent: [{ detail: 'no answer within 50 ms' }] });
});

test('waiting for a person uses none of the time', async () => {
  let now = 0;
  const policy = { quorum: { default: 'none', overrides: { trade: 'human_in_the_loop' } } };
  const council = await councilOf([worker('a')], { policy, now: () => now });
  await council.submit(within({ ms: 60_000 }, { subtasks: pair(['first']) }));

  now = 86_400_000;

  expect((await council.approve({ taskId: 't1' })).status).toBe('committed');
});

test('a ruling on an attempt that is no longer the latest is refused', async () => {
  const council = await councilOf([worker('a', 0.9), worker('b', 0.5)], { quorum: 'human_in_the_loop' });
  const [{ attempt }] = (await council.submit(task())).escalations;

  const [latest] = (await council.reassign({ taskId: 't1', agent: 'b', attempt })).escalations;

  for (const rule of ['approve', 'reject'])
    await expect(council[rule]({ taskId: 't1', attempt })).rejects.toMatchObject({ code: 'stale_ruling' });
  expect(
    await council.approve({ taskId: 't1', attempt: latest.attempt, by: 'lead', note: 'Read it.' }),
  ).toMatchObject({
    subtasks: [
      {
        output: 'b',
        attempts: [{ ruling: undefined }, { ruling: { kind: 'approved', by: 'lead', note: 'Read it.' } }],
      },
    ],
  });
});

test('an escalation is listed while another subtask still runs', async () => {
  const execute = ({ subtask }) => (subtask.id === 'first' ? { output: 1 } : never());
  const council = await councilOf([worker('a', 0.8, { execute })], { quorum: 'human_in_the_loop' });

  await council.submit(task('t1', { subtasks: pair() }), { wait: false });

  await expect.poll(() => council.escalations()).toMatchObject([{ subtaskId: 'first', agent: 'a' }]);
  expect((await council.decision('t1')).status).toBe('running');
});
