import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fold } from './apply.js';
import { requestKey } from './events.js';
import { simulate, termsOf } from './simulation.fixture.js';
import { waitingIn } from './state.js';
import { open, step } from './step.js';

const runs = Array.from({ length: 3000 }, (_, seed) => ({ seed, ...simulate(seed) }));

const seedsWhere = (isBroken) => runs.filter(isBroken).map(({ seed }) => seed);
const about = (log, subtask, fields) =>
  log.filter(
    (event) =>
      event.subtask === subtask && Object.entries(fields).every(([key, value]) => event[key] === value),
  );
const hasRepeats = (keys) => new Set(keys).size < keys.length;
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** Each event of `type`, with the log before it. */
const each = (log, type) =>
  log.flatMap((event, index) => (event.type === type ? [[event, log.slice(0, index)]] : []));

test('the simulation reaches every ending and every kind of escalation', () => {
  const reasons = runs.flatMap(({ log }) =>
    log.filter(({ type }) => type === 'escalated').map(({ reason }) => reason),
  );

  expect(new Set(runs.map(({ state }) => state.status))).toEqual(
    new Set(['committed', 'escalated', 'failed', 'cancelled']),
  );
  expect(new Set(reasons).size).toBe(9);
});

test('every deliberation ends, and an escalated one says why', () => {
  const isUnexplained = ({ status, parts }) =>
    status === 'escalated' && !parts.some(({ escalation }) => escalation);

  expect(
    seedsWhere(({ state }) => !state.archived || waitingIn(state).length > 0 || isUnexplained(state)),
  ).toEqual([]);
});

test('nothing is committed, answered or learned twice', () => {
  const keysOf = (log, types, key) => log.filter(({ type }) => types.includes(type)).map(key);
  const verdicts = ({ learned }) => learned.filter(({ source }) => source === 'verdict');

  expect(seedsWhere(({ log }) => hasRepeats(keysOf(log, ['committed'], ({ subtask }) => subtask)))).toEqual(
    [],
  );
  expect(seedsWhere(({ log }) => hasRepeats(keysOf(log, ['answered', 'absent'], requestKey)))).toEqual([]);
  expect(
    seedsWhere(({ state }) => hasRepeats(verdicts(state).map((entry) => entry.subtaskId + entry.attempt))),
  ).toEqual([]);
});

test("nothing commits without its check and its quorum, or a person's approval", () => {
  const isEarned = ({ policy, services }, { subtask, leader }, before) => {
    const started = about(before, subtask, { type: 'started' }).at(-1);
    const since = before.slice(before.indexOf(started));
    const replies = (method) => about(since, subtask, { type: 'answered', method, round: started.attempt });

    if (replies('execute').length !== 1) return false;
    if (about(since, subtask, { type: 'approved' }).length > 0) return true;
    if (services.includes('check') && !replies('check')[0]?.reply.ok) return false;

    const asked = about(since, subtask, { type: 'asked', method: 'review' })[0]?.agents ?? [];
    const approvers = replies('review').flatMap(({ agent, reply }) => (reply.approved ? [agent] : []));
    const records = before.find(({ type, method }) => type === 'answered' && method === 'assess')?.reply;
    const scores = records?.find((part) => part.subtask === subtask).records ?? [];
    const weight = (agents) =>
      sum(agents.map((id) => scores.find(({ agent }) => agent === id)?.score ?? 0.5));

    return (
      {
        none: true,
        human_in_the_loop: false,
        majority: 2 * approvers.length > asked.length,
        unanimous: approvers.length === asked.length && asked.length > 0,
        weighted: weight(approvers) / weight(asked) >= 0.7 - 1e-9,
      }[policy.quorum.default] && !asked.includes(leader)
    );
  };

  expect(
    seedsWhere(({ terms, log }) => each(log, 'committed').some((commit) => !isEarned(terms, ...commit))),
  ).toEqual([]);
});

test('no attempt that a person did not ask for passes the round cap or the budget', () => {
  const overruns = ({ policy, task }, started, before) => {
    const last = before.findLast(
      ({ subtask, type }) =>
        subtask === started.subtask && ['started', 'approved', 'reassigned'].includes(type),
    );
    if (last && last.type !== 'started') return false;

    const used = (unit, field) =>
      sum(
        [...before, started]
          .filter(({ type }) => type === 'started')
          .map(({ subtask, attempt, estimate }) => {
            const [result] = about(before, subtask, { type: 'answered', method: 'execute', round: attempt });
            return result?.reply[field] ?? estimate[unit] ?? 0;
          }),
      );
    const { usd = Infinity, tokens = Infinity, ms = Infinity } = task.budget ?? {};
    const neverRested = !before.some(({ type }) => type === 'learned');

    return (
      started.attempt > policy.maxRounds ||
      used('usd', 'costUsd') > usd + 1e-9 ||
      used('tokens', 'tokens') > tokens ||
      (neverRested && started.at >= ms)
    );
  };

  expect(
    seedsWhere(({ terms, log }) => each(log, 'started').some((start) => overruns(terms, ...start))),
  ).toEqual([]);
});

test('folding the stored log gives the same state', () => {
  const differs = ({ log, state }) =>
    JSON.stringify(fold(JSON.parse(JSON.stringify(log)))) !== JSON.stringify(state);

  expect(seedsWhere(differs)).toEqual([]);
});

/** A close contest in which f liars vote for `bad` again and again, and 2f + 1 honest voters do as `honest` says. */
function electWithLiars(f, honest) {
  const member = (id, method) => ({ id, skills: [], methods: [method] });
  const voters = Array.from({ length: 3 * f + 1 }, (_, index) => member(`v${index}`, 'vote'));
  const members = [member('good', 'bid'), member('bad', 'bid'), ...voters];
  let { state } = open(termsOf(members, [{ id: 's', capability: 'c', dependsOn: [] }], {}));

  const send = (input) => ({ state } = step(state, { at: 0, type: 'answered', ...input }));
  const vote = (agent, choice) => {
    const turn = { method: 'vote', agent, subtask: 's', round: 1 };
    send(
      choice === 'lost' ? { ...turn, type: 'absent', why: 'timeout' } : { ...turn, reply: { for: choice } },
    );
  };

  send({ method: 'bid', agent: 'good', reply: { confidence: 0.8, subtasks: ['s'] } });
  send({ method: 'bid', agent: 'bad', reply: { confidence: 0.75, subtasks: ['s'] } });
  send({ method: 'assess', reply: [] });
  for (const { id } of voters.slice(0, f))
    for (const name of [id, id, id, `${id}-twin`, 'bad']) vote(name, 'bad');
  for (const [index, { id }] of voters.slice(f).entries()) vote(id, honest[index % honest.length]);

  return state.parts[0].election;
}

test('on the conflict path, f liars among 3f + 1 neither elect by vote nor block honest voters who agree', () => {
  const honest = fc.array(fc.constantFrom('good', 'lost', undefined), { minLength: 1 });

  fc.assert(
    fc.property(fc.integer({ min: 1, max: 6 }), honest, (f, votes) => {
      expect(electWithLiars(f, votes)).toMatchObject({ path: 'conflict', leader: 'good' });
      expect(electWithLiars(f, ['good']).method).toBe('vote');
    }),
  );
});
