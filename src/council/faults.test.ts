import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import {
  bystander,
  councilOf,
  decide,
  leadersOf,
  never,
  reviewer,
  task,
  voter,
  worker,
} from '../../test/support/council.js';
import { AgentFailure } from './agent.js';

const dead = () => {
  throw new Error('connection refused');
};
const circular = {};
circular.self = circular;

test.each([
  ['dead', dead, 'error'],
  ['slow', never, 'timeout'],
  ['babbling', () => 'I would love to help!', 'malformed'],
  ['overconfident', () => ({ confidence: 7, subtasks: ['work'] }), 'malformed'],
  ['confused', () => ({ confidence: Number.NaN, subtasks: ['work'] }), 'malformed'],
])('a %s agent costs its bid, not the task', async (id, reply, why) => {
  const broken = { id, skills: ['coding'], bid: reply, execute: reply, review: reply };
  const options = { quorum: 'majority', policy: { timeoutsMs: { bid: 30 } } };

  const decision = await decide([broken, worker('sound', 0.5), reviewer('r', true)], options);

  expect(decision).toMatchObject({ status: 'committed', absent: [{ agent: id, method: 'bid', why }] });
  expect(leadersOf(decision)).toEqual(['sound']);
});

test('under unanimous, a dead reviewer keeps its veto', async () => {
  const agents = [worker('a'), reviewer('r', true), bystander('compliance', { bid: dead, review: dead })];

  expect(await decide(agents, { quorum: 'unanimous' })).toMatchObject({ reason: 'not_unanimous' });
});

test.each([
  ['throws', dead],
  ['hangs', never],
  ['returns what JSON cannot hold', () => ({ output: circular })],
  ['returns too much', () => ({ output: 'x'.repeat(4_000_001) })],
])('a leader that %s loses the round and some reputation', async (_how, execute) => {
  const council = await councilOf([
    worker('a', 0.9, { execute, timeoutsMs: { execute: 30 } }),
    worker('b', 0.5),
  ]);

  expect(await council.submit(task())).toMatchObject({ status: 'committed', subtasks: [{ output: 'b' }] });
  expect((await council.reputation('a')).score).toBeLessThan(0.5);
});

test('a fault of the set-up is reported, is not tried again, and costs no reputation', async () => {
  const execute = () => Promise.reject(new AgentFailure('not logged in', { setupFault: true }));
  const council = await councilOf([worker('a', 0.9, { execute })]);

  const decision = await council.submit(task());

  expect(decision).toMatchObject({
    reason: 'execution_failed',
    absent: [{ setupFault: true, detail: 'not logged in' }],
  });
  expect(leadersOf(decision)).toEqual(['a']);
  expect((await council.reputation('a')).attempts).toBe(0);
});

test('a late bid is recorded and ignored', async () => {
  let answer;
  const late = worker('late', 1, { bid: () => new Promise((resolve) => (answer = resolve)) });
  const execute = async () => {
    answer({ confidence: 1, subtasks: ['work'] });
    return sleep(10, { output: 'done' });
  };
  const council = await councilOf([late, worker('a', 0.5, { execute })], {
    policy: { timeoutsMs: { bid: 20 } },
  });

  expect(leadersOf(await council.submit(task()))).toEqual(['a']);
  expect(await council.trace('t1')).toContainEqual(
    expect.objectContaining({ type: 'ignored', agent: 'late' }),
  );
});

test('agents that defer to each other still get a leader', async () => {
  const deferring = (id, other) =>
    worker(id, 0.8, { argue: () => ({ text: `After you, ${other}`, supports: [other] }) });

  expect((await decide([deferring('a', 'b'), deferring('b', 'a')])).status).toBe('committed');
});

test('a reviewer who always rejects ends it at the round cap, with the reason', async () => {
  const agents = [worker('a'), reviewer('grump', false, 'Not good enough.')];

  const decision = await decide(agents, { quorum: 'majority', policy: { maxRounds: 3 } });

  expect(leadersOf(decision)).toEqual(['a', 'a', 'a']);
  expect(decision).toMatchObject({ status: 'escalated', reason: 'no_majority' });
  expect(decision.detail).toContain('grump: Not good enough.');
});

test.each(['Analyst', ' analyst\n'])('a vote for %j resolves to one agent', async (name) => {
  const decision = await decide([worker('rival', 0.85), worker('analyst', 0.8), voter('v', name)]);

  expect(decision.subtasks[0].election).toMatchObject({ leader: 'analyst', method: 'vote' });
});

test.each(['stranger', 'v'])('a vote for %j is recorded as invalid', async (name) => {
  const council = await councilOf([worker('a', 0.85), worker('b', 0.8), voter('v', name)]);

  expect(leadersOf(await council.submit(task()))).toEqual(['a']);
  expect(await council.trace('t1')).toContainEqual(
    expect.objectContaining({ detail: `"${name}" is no contender` }),
  );
});

test('ids that differ only in case cannot both register', async () => {
  await expect(councilOf([worker('Analyst'), worker('analyst')])).rejects.toMatchObject({
    code: 'duplicate_agent',
  });
});

test('when half the reviewers time out, the result says so first and names them', async () => {
  const silent = ['y', 'z'].map((id) => bystander(id, { review: never }));
  const options = { quorum: 'majority', policy: { timeoutsMs: { review: 30 } } };
  const council = await councilOf(
    [worker('a'), reviewer('w', true), reviewer('x', true), ...silent],
    options,
  );

  const decision = await council.submit(task());

  expect(decision.detail).toMatch(/^2 of 4 reviewers did not answer: y, z\./);
  expect(decision).toMatchObject({ reason: 'no_majority', escalations: [{ absent: ['y', 'z'] }] });
  expect(leadersOf(decision)).toEqual(['a']);
  expect((await council.reputation('a')).attempts).toBe(0);
});

test('when every reviewer is silent, there is no quorum', async () => {
  const decision = await decide([worker('a'), bystander('r', { review: dead })], { quorum: 'unanimous' });

  expect(decision.reason).toBe('no_quorum');
});

test('a failed check rejects what worker and reviewers pass, and gives no credit', async () => {
  const council = await councilOf([worker('a'), reviewer('r', true)], {
    quorum: 'majority',
    check: async () => false,
  });

  expect(await council.submit(task())).toMatchObject({ status: 'escalated', reason: 'check_failed' });
  expect(await council.reputation('a')).toMatchObject({ attempts: 2, successes: 0 });
});

test.each([dead, () => 'yes', () => undefined])(
  'a check that gives no answer passes nothing and blames nobody',
  async (check) => {
    const council = await councilOf([worker('a')], { check });

    expect(await council.submit(task())).toMatchObject({ status: 'escalated', reason: 'check_failed' });
    expect((await council.reputation('a')).attempts).toBe(0);
  },
);

test('a result that is nested too deeply to seal costs its round, not the task', async () => {
  const execute = () => ({ output: JSON.parse(`${'{"a":'.repeat(3000)}1${'}'.repeat(3000)}`) });

  const decision = await decide([worker('deep', 0.9, { execute }), worker('plain', 0.5)]);

  expect(decision).toMatchObject({ status: 'committed', absent: [{ agent: 'deep', why: 'malformed' }] });
});
