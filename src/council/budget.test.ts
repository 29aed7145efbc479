import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import {
  bystander,
  councilOf,
  decide,
  leadersOf,
  never,
  reviewer,
  storePath,
  task,
  worker,
} from '../../test/support/council.js';
import { sumOf } from '../base/collections.js';
import { seededRandom } from '../base/random.js';
import { AgentFailure } from './agent.js';

const within = (usd, extra) => task('t1', { budget: { usd }, ...extra });
const plain = (id, methods) => ({ id, skills: ['coding'], execute: () => ({ output: id }), ...methods });

/**
 * Scripted agents that keep their own bill. One kind has a fixed price and heeds no limit. The other pays by the
 * response, reports each, and stops before one that would pass its limit.
 */
function randomTeam(random, world) {
  const cents = (most) => Math.ceil(100 * most * random()) / 100;

  async function pay(usd) {
    world.bill += usd;
    if (random() < world.crashOdds) world.crash();
    for (let turn = 0; turn < 3; turn++) await nextTurn();
  }

  const atPrice = (price) => async () => {
    await pay(price);
    return price;
  };
  const byResponse = (step) => async (request, size) => {
    let costUsd = 0;
    for (let left = 1 + Math.floor(size * random()); left > 0; left--) {
      request.signal.throwIfAborted();
      if (costUsd + step > request.limitUsd)
        throw new AgentFailure('At its limit.', { reachedLimit: true, costUsd });

      costUsd += step;
      request.onEvent({ kind: 'usage', costUsd });
      await pay(step);
    }
    return costUsd;
  };

  return Array.from({ length: 2 + Math.floor(3 * random()) }, (_, index) => {
    const price = random() < 0.5 ? cents(1) : undefined;
    const spend = price ? atPrice(price) : byResponse(cents(0.2));
    const bid = async (request) => ({
      confidence: random(),
      subtasks: request.task.subtasks.map(({ id }) => id),
      spent: { costUsd: await spend(request, 1) },
    });

    return plain(`agent-${index}`, {
      costUsd: price,
      bid: price || random() < 0.5 ? undefined : bid,
      execute: async (request) => ({ output: index, costUsd: await spend(request, 8) }),
      review: async (request) => ({ approved: random() < 0.7, spent: { costUsd: await spend(request, 3) } }),
    });
  });
}

/** Submits one task, again and again until no crash interrupts it. */
async function play(seed, path) {
  const random = seededRandom(seed, 'budget');
  const world = { bill: 0, crashOdds: seed % 2 ? 0.08 : 0 };
  const agents = randomTeam(random, world);
  const cap = Math.round(500 * random()) / 100;
  const subtasks = Array.from({ length: 1 + Math.floor(3 * random()) }, (_, index) => {
    return { id: `s${index}`, capability: 'coding', dependsOn: index > 0 && random() < 0.3 ? ['s0'] : [] };
  });
  const options = {
    path,
    resume: false,
    quorum: random() < 0.7 ? 'majority' : 'none',
    check: () => random() < 0.7,
  };

  for (let crashes = 0; ; crashes++) {
    const council = await councilOf(agents, options);
    // Closing stores nothing more, just as a crash does.
    world.crash = () => void council.close();

    const decision = await council
      .submit(task(`t${seed}`, { subtasks, budget: { usd: cap } }))
      .catch((error) => void expect(error.code).toBe('council_closed'));
    const replay = decision && (await council.replay(decision.id));
    await council.close();

    if (decision) return { seed, cap, bill: world.bill, crashes, decision, replay };
  }
}

test('over prices, reviews, parallel subtasks and crashes, the cap is never passed and the bill is true', async () => {
  const games = [];
  for (let seed = 0, path; seed < 150; seed++) {
    // A few tasks share each store, so that some estimates come from the ledger.
    if (seed % 5 === 0) path = storePath();
    games.push(await play(seed, path));
  }

  for (const { seed, cap, bill, decision, replay } of games) {
    const told = sumOf(decision.costs, ({ costUsd }) => costUsd ?? 0);
    const cutShort = decision.costs.filter(({ wasInterrupted }) => wasInterrupted);

    expect(bill, `seed ${seed}`).toBeLessThanOrEqual(cap + 1e-6);
    // A crash may take one response of each run with it, and that line says so.
    expect(told, `seed ${seed}`).toBeLessThanOrEqual(bill + 1e-6);
    expect(told, `seed ${seed}`).toBeGreaterThanOrEqual(bill - 0.2 * cutShort.length - 1e-6);
    expect(cutShort.filter(({ costUsd, isEstimate }) => costUsd !== undefined && !isEstimate)).toEqual([]);
    expect(replay.replayed, `seed ${seed}`).toEqual(replay.original);
  }

  const count = (matches) => games.filter(matches).length;
  expect(count(({ crashes, decision }) => crashes > 0 && decision.status === 'committed')).toBeGreaterThan(5);
  expect(count(({ decision }) => decision.reason === 'over_budget')).toBeGreaterThan(30);
  expect(count(({ bill, cap }) => bill > 0.8 * cap)).toBeGreaterThan(15);
}, 120_000);

test('no attempt starts whose reviews could not be paid for', async () => {
  const execute = vi.fn(() => ({ output: 1, costUsd: 0.9 }));
  const review = () => ({ approved: true, spent: { costUsd: 0.9 } });
  const agents = [...'abcd'].map((id) => plain(id, { costUsd: 0.9, execute, review }));
  const council = await councilOf(agents, { quorum: 'majority' });

  expect(await council.submit(within(1))).toMatchObject({
    detail: 'Of the budget of $1.00, $1.00 is left, and an attempt with its reviews needs about $3.60.',
    escalations: [{ onApproval: { kind: 'attempt', allowanceUsd: expect.closeTo(3.6) } }],
  });
  expect(execute).not.toHaveBeenCalled();
  expect(await council.approve({ taskId: 't1' })).toMatchObject({
    status: 'committed',
    costUsd: expect.closeTo(3.6),
  });
});

test('each request gets only its share, and reviews get what the attempt left', async () => {
  const limits = [];
  const spend = ({ limitUsd }) => limits.push(limitUsd) && 0.6;
  const execute = (request) => ({ output: 1, costUsd: spend(request) });
  const review = (request) => ({ approved: true, spent: { costUsd: spend(request) } });

  const { costs } = await decide(
    [...'abc'].map((id) => plain(id, { execute, review })),
    { quorum: 'majority' },
    within(2),
  );

  expect(limits).toEqual([1.5, 0.7, 0.7]);
  expect(costs.map(({ method, costUsd }) => `${method} ${costUsd}`)).toEqual([
    'execute 0.6',
    'review 0.6',
    'review 0.6',
  ]);
});

test('a budget of nothing asks nobody, but for an agent that is free', async () => {
  const bid = vi.fn();

  expect(await decide([worker('a', 0.8, { bid })], {}, within(0))).toMatchObject({ reason: 'over_budget' });
  expect(bid).not.toHaveBeenCalled();
  expect((await decide([plain('local', { costUsd: 0 })], {}, within(0))).status).toBe('committed');
});

test('a review of unknown cost is on the bill, and is not free', async () => {
  const agents = [worker('a', 0.8, { costUsd: 0.4 }), reviewer('r', false)];

  expect(await decide(agents, { quorum: 'majority' }, within(0.85))).toMatchObject({
    reason: 'over_budget',
    isCostPartial: true,
    costs: [
      { agent: 'a', costUsd: 0.4 },
      { agent: 'r', method: 'review', costUsd: undefined },
    ],
  });
});

test('an agent that reports more than its limit is stopped, and is not blamed', async () => {
  let responses = 0;
  const execute = async ({ onEvent, signal }) => {
    for (;;) {
      signal.throwIfAborted();
      onEvent({ kind: 'usage', costUsd: 0.3 * ++responses });
      await nextTurn();
    }
  };
  const council = await councilOf([plain('a', { execute }), plain('b', { execute })]);

  expect(await council.submit(within(1))).toMatchObject({ reason: 'over_budget', costUsd: 1.2 });
  expect(responses).toBe(4);
  expect(await council.reputations()).toEqual([]);
});

test('a cancelled run stays on the bill', async () => {
  const execute = ({ onEvent }) => onEvent({ kind: 'usage', costUsd: 0.25 }) ?? never();
  const council = await councilOf([plain('a', { execute })]);

  await council.submit(task(), { wait: false });
  await expect.poll(async () => (await council.decision('t1')).costUsd).toBe(0.25);

  expect((await council.cancel('t1')).costs).toMatchObject([{ costUsd: 0.25, wasInterrupted: true }]);
});

test('a reassignment stays within the budget, unless the budget is what the person was asked about', async () => {
  const agents = [worker('a', 0.9, { costUsd: 0.4 }), bystander('dear', { costUsd: 0 })];
  agents[1].costUsd = 5;
  const council = await councilOf(agents, { check: () => false, policy: { maxRounds: 1 } });
  await council.submit(within(1));

  expect(await council.reassign({ taskId: 't1', agent: 'dear' })).toMatchObject({
    reason: 'over_budget',
    costUsd: 0.4,
  });
  expect(leadersOf(await council.reassign({ taskId: 't1', agent: 'dear' }))).toEqual(['a', 'dear']);
});

/** A store in which each of `ids` was interrupted during an attempt at $2, and a council on it. */
async function afterCrash(ids, budget, declared) {
  const path = storePath();
  const hang = vi.fn(never);
  const before = await councilOf([plain('a', { costUsd: 2, execute: hang, ...declared })], { path });

  for (const id of ids) await before.submit(task(id, { budget }), { wait: false });
  await vi.waitUntil(() => hang.mock.calls.length === ids.length);
  await before.close();

  const execute = () => ({ output: 'done', costUsd: 2 });
  return councilOf([plain('a', { costUsd: 2, execute })], { path, resume: false });
}

test.each([
  [3, 'escalated', 2],
  [4, 'committed', 4],
])('taken up under a budget of $%d, a task counts its lost run and ends %s', async (usd, status, costUsd) => {
  const council = await afterCrash(['t1'], { usd: 50 });

  expect(await council.submit(within(usd))).toMatchObject({ status, costUsd });
});

test('an agent that acts once on a key is asked again at no further cost', async () => {
  const council = await afterCrash(['t1'], { usd: 2 }, { actsOnce: true });

  expect(await council.resume()).toMatchObject([{ status: 'committed', costUsd: 2 }]);
});

test('one cap covers all the tasks that are resumed', async () => {
  const council = await afterCrash(['t1', 't2', 't3']);

  const decisions = await council.resume({ maxUsd: 5 });

  expect(decisions.map(({ status }) => status)).toEqual(['committed', 'committed', 'escalated']);
});
