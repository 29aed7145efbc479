import { expect, test, vi } from 'vitest';
import {
  bystander,
  councilOf,
  decide,
  leadersOf,
  never,
  task,
  voter,
  worker,
} from '../../../test/support/council.js';

const electionOf = async (...args) => (await decide(...args)).subtasks[0].election;

test('the reference case: legal-analyst wins the contested subtask by vote, with finance-scorer in support', async () => {
  const member = (id, bid) => ({
    id,
    skills: [],
    bid: () => bid,
    argue: vi.fn(() => ({ text: `${id} knows best` })),
    vote: vi.fn(() => ({ for: 'legal-analyst' })),
    execute: () => ({ output: `by ${id}` }),
    review: () => ({ approved: true }),
  });
  const agents = [
    member('legal-analyst', { confidence: 0.87, subtasks: ['risk'] }),
    member('finance-scorer', { confidence: 0.82, subtasks: ['risk'] }),
    member('summarizer', { confidence: 0.91, subtasks: ['summary'] }),
    member('data-extractor', { confidence: 0.34, subtasks: [] }),
  ];
  const subtasks = [
    { id: 'risk', capability: 'risk_classification' },
    { id: 'summary', capability: 'summary' },
  ];

  const decision = await decide(agents, { quorum: 'majority' }, task('t1', { subtasks }));

  expect(decision).toMatchObject({
    status: 'committed',
    subtasks: [
      {
        leader: 'legal-analyst',
        support: ['finance-scorer'],
        election: { method: 'vote', path: 'conflict' },
      },
      { leader: 'summarizer', support: [], output: 'by summarizer', election: { method: 'sole_bid' } },
    ],
  });
  expect(agents.map(({ argue }) => argue.mock.calls.length)).toEqual([2, 2, 0, 0]);
  expect(agents.map(({ vote }) => vote.mock.calls.length)).toEqual([0, 0, 1, 1]);
});

const clear = () => [worker('a', 0.9), worker('b', 0.5)];
const close = () => [worker('a', 0.85), worker('b', 0.8)];
const votes = (...choices) => choices.map((choice, index) => voter(`v${index}`, choice));

test.each([
  ['a clear lead stands when half object', clear, ['b', 'a'], 'a', 'standing', 'fast'],
  ['a clear lead falls when most object', clear, ['b', 'b', 'a'], 'b', 'objection', 'fast'],
  ['three of four decide a close contest', close, ['b', 'b', 'b', 'a'], 'b', 'vote', 'conflict'],
  ['exactly two thirds do not', close, ['b', 'b', 'a'], 'a', 'standing', 'conflict'],
  ['abstainers count among the voters', close, ['b', undefined], 'a', 'standing', 'conflict'],
  ['with no voters, standing decides', close, [], 'a', 'standing', 'conflict'],
])('%s', async (_title, contenders, choices, leader, method, path) => {
  expect(await electionOf([...contenders(), ...votes(...choices)])).toMatchObject({ leader, method, path });
});

test('the record keeps the dissent', async () => {
  const dissenter = bystander('d', { vote: () => ({ for: 'b', reason: 'a is slow' }) });

  const { dissent } = await electionOf([...close(), ...votes('a', 'a', 'a'), dissenter]);

  expect(dissent).toEqual([{ voter: 'd', for: 'b', reason: 'a is slow' }]);
});

test('a policy may skip the vote on the fast path', async () => {
  const election = await electionOf([...clear(), ...votes('b')], { policy: { voteOnFastPath: false } });

  expect(election.leader).toBe('a');
});

test('a policy may escalate a deadlock, and approval lets the strongest work', async () => {
  const council = await councilOf([...close(), ...votes('a', 'b')], { policy: { onDeadlock: 'escalate' } });

  expect(await council.submit(task())).toMatchObject({ status: 'escalated', reason: 'no_quorum' });
  expect(await council.approve({ taskId: 't1' })).toMatchObject({
    status: 'committed',
    subtasks: [{ leader: 'a' }],
  });
});

test('an attack can overturn a higher bid', async () => {
  const attacker = worker('b', 0.8, { argue: () => ({ text: 'a has no access', attacks: [' A'] }) });

  expect(await electionOf([worker('a', 0.85), attacker])).toMatchObject({ leader: 'b', method: 'strength' });
});

test('the second exchange sees the first', async () => {
  const argue = vi.fn(() => ({ text: 'mine' }));

  await decide([worker('a', 0.8, { argue }), worker('b', 0.8, { argue: () => ({ text: 'theirs' }) })]);

  expect(argue.mock.calls.map(([{ positions }]) => positions.map(({ text }) => text).sort())).toEqual([
    ['', ''],
    ['mine', 'theirs'],
  ]);
});

test('each voter sees the contenders in its own order, and the same seed gives the same orders', async () => {
  const orders = async (seed) => {
    const seen = [];
    const vote = ({ positions }) => void seen.push(positions.map(({ agent }) => agent).join(''));
    await decide(
      [...[...'abcde'].map((id) => worker(id)), ...[...'wxyz'].map((id) => bystander(id, { vote }))],
      { seed },
    );
    return seen;
  };

  expect(new Set(await orders(1)).size).toBeGreaterThan(2);
  expect(await orders(1)).toEqual(await orders(1));
  expect(await orders(1)).not.toEqual(await orders(2));
});

test('an exact tie is named as one', async () => {
  expect((await electionOf([worker('a'), worker('b')])).method).toBe('tie_break');
});

test('a silent voter costs its vote alone', async () => {
  const agents = [...close(), ...votes('b', 'b', 'b'), bystander('slow', { vote: never })];

  expect(await electionOf(agents, { policy: { timeoutsMs: { negotiate: 20 } } })).toMatchObject({
    leader: 'b',
  });
});

test('a boaster loses to an honest agent within a few tasks', async () => {
  const options = { check: ({ output }) => output === 'honest', policy: { maxRounds: 1 } };
  const council = await councilOf([worker('boaster', 1), worker('honest', 0.6)], options);

  const leaders = [];
  for (let index = 0; index < 10; index++)
    leaders.push(...leadersOf(await council.submit(task(`t${index}`))));

  expect(leaders[0]).toBe('boaster');
  expect(new Set(leaders.slice(4))).toEqual(new Set(['honest']));
});

test('an unknown cost is not taken for zero', async () => {
  const agents = [worker('quiet', 0.8), worker('priced', 0.81, { costUsd: 2 })];

  expect((await electionOf(agents, { policy: { taskValueUsd: 10 } })).leader).toBe('priced');
});

test('an agent that quotes less than it charges is priced by what it charged', async () => {
  const lowballer = worker('lowballer', 0.8, { costUsd: 0, execute: () => ({ output: 1, costUsd: 5 }) });
  const council = await councilOf([lowballer, worker('fair', 0.8, { costUsd: 1 })], {
    policy: { taskValueUsd: 10 },
  });

  expect(leadersOf(await council.submit(task('t1')))).toEqual(['lowballer']);
  expect(leadersOf(await council.submit(task('t2')))).toEqual(['fair']);
});

test('an agent that cannot bid claims what its skills cover', async () => {
  const plain = (id, skills) => ({ id, skills, execute: () => ({ output: id }) });

  const { subtasks } = await decide([plain('writer', ['writing']), plain('coder', ['Coding'])]);

  expect(subtasks).toMatchObject([{ leader: 'coder', support: [] }]);
});

test('a question is decided by argument and vote, with no execution', async () => {
  const execute = vi.fn();
  const speaker = (id, text) =>
    bystander(id, { argue: () => ({ text }), vote: () => ({ for: 'b' }), execute });
  const council = await councilOf(
    [speaker('a', 'Redis'), speaker('b', 'PostgreSQL'), speaker('c', 'Kafka')],
    {
      quorum: 'majority',
    },
  );

  const decision = await council.ask({ id: 'q', question: 'Where does the queue live?' });

  expect(decision.subtasks).toMatchObject([{ output: 'PostgreSQL', election: { method: 'vote' } }]);
  expect(execute).not.toHaveBeenCalled();
  expect((await council.reputation('b')).attempts).toBe(0);

  await council.reportOutcome({ taskId: 'q', quality: 1 });
  expect((await council.reputation('b')).attempts).toBe(1);
});

test('a question needs three positions', async () => {
  const speakers = ['a', 'b'].map((id) => bystander(id, { argue: () => ({ text: id }) }));
  const ask = async (agents) => (await councilOf(agents)).ask({ question: 'Why?' });

  await expect(ask(speakers)).rejects.toMatchObject({ code: 'too_few_agents' });
  expect(await ask([...speakers, bystander('c', { argue: () => 7 })])).toMatchObject({ reason: 'no_quorum' });
});
