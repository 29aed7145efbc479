import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { postgresStore } from '../../src/entries/stores/postgres.js';
import { openTrails } from '../../src/entries/trails.js';
import { longestGap, readHistory, violationsIn } from './history.js';
import { newNetwork } from './network.js';
import { call, projectOn, serveAgents, tokenFor } from './servers.js';
import { eventually, openStore, startStores } from './stores.js';

/** Each round has every fault once. */
const ROUNDS = Number(process.env.FAULT_ROUNDS ?? 1);
const SUBMIT_EVERY_MS = 125;
const MOST_UNFINISHED = 60;
/** Longer than a lease, so that tasks change hands. */
const FAULT_MS = 4500;

const peers = newNetwork();
afterAll(() => peers.close());
const { etcd, postgres, newCluster } = await startStores({ etcd: { reach: peers.reach } });

/** Every server reaches the stores through a network of its own. */
async function startServer(cluster, agents) {
  const network = newNetwork();
  onTestFinished(() => network.close());

  const endpoints = await Promise.all(cluster.etcd.endpoints.map(network.reach));
  const url = await network.reach(cluster.postgres.url);
  const project = projectOn({ ...cluster, etcd: { endpoints }, postgres: { url } }, agents);
  return Object.assign(await project.serve(), { network });
}

function crashesOf(servers) {
  return servers.filter(({ isRunning }) => !isRunning).map(({ log }) => readFileSync(log, 'utf8'));
}

/** Each starts a fault, and returns what ends it. */
const faults = {
  async 'a server is killed'(server) {
    await server.stop('SIGKILL');
    return () => server.start();
  },
  async 'a server is frozen'(server) {
    server.signal('SIGSTOP');
    return () => server.signal('SIGCONT');
  },
  async 'a server is cut off from both stores'(server) {
    server.network.cut();
    return () => server.network.heal();
  },
  async "etcd's leader is killed"(_, leader) {
    await leader.stop('SIGKILL');
    return () => leader.start();
  },
  async "etcd's leader is cut off from its peers"(_, leader) {
    // A member names its own peer address in the headers of every connection that it opens.
    const { host } = new URL(leader.advertised);
    peers.cut(({ proxy, greeting }) => proxy === host || greeting.includes(host));
    return () => peers.heal();
  },
  async 'PostgreSQL crashes and restarts'() {
    await postgres.stop('SIGQUIT');
    await postgres.start();
    return () => undefined;
  },
};

/** Submits tasks to the servers in turn. One that gets no answer is sent to the next, under the same id. */
function startLoad(servers, token, store) {
  const load = { acknowledged: [], finished: 0, finishedAt: [], isSubmitting: true, isWatching: true };

  async function submit(number) {
    const task = { id: `task-${number}`, description: `task-${number}`, wait: false };

    for (let turn = number; load.isWatching; turn += 1) {
      const server = servers[turn % servers.length];
      const answer = await call(server, token, '/tasks', task, AbortSignal.timeout(2000)).catch(
        () => undefined,
      );
      if (answer?.status < 300) return load.acknowledged.push(task.id);
      await sleep(100);
    }
  }

  async function keepSubmitting() {
    const submissions = [];
    while (load.isSubmitting) {
      if (submissions.length - load.finished < MOST_UNFINISHED) submissions.push(submit(submissions.length));
      await sleep(SUBMIT_EVERY_MS);
    }
    await Promise.all(submissions);
  }

  async function keepWatching() {
    while (load.isWatching) {
      const seals = await store.sealsSince(load.finished, 1000).catch(() => []);
      load.finished += seals.length;
      if (seals.length > 0 && load.isSubmitting) load.finishedAt.push(Date.now());
      await sleep(100);
    }
  }

  onTestFinished(() => void Object.assign(load, { isSubmitting: false, isWatching: false }));
  void keepWatching();
  return Object.assign(load, { submitted: keepSubmitting() });
}

test('under faults no task is lost, none commits or teaches twice, and the chain verifies', {
  timeout: 240_000 * ROUNDS,
}, async () => {
  const cluster = await newCluster();
  const agents = await serveAgents({ workMs: 300 });
  const token = await tokenFor(projectOn(cluster));
  const servers = await Promise.all([1, 2, 3].map(() => startServer(cluster, agents)));

  const store = await openStore(cluster);
  const load = startLoad(servers, token, store);
  const untilMoreFinish = () => eventually(() => load.finished).toBeGreaterThan(load.finished + 5);
  const pauses = new Map();
  await untilMoreFinish();

  for (let round = 0; round < ROUNDS; round += 1) {
    for (const [index, [name, begin]] of Object.entries(faults).entries()) {
      await eventually(() => etcd.leader()).toBeDefined();
      const from = load.finishedAt.length - 1;
      const end = await begin(servers[(round + index) % servers.length], await etcd.leader());

      // Tasks go on committing while the fault lasts, and after it.
      await sleep(FAULT_MS);
      await untilMoreFinish();
      await end();
      await untilMoreFinish();
      expect(crashesOf(servers)).toEqual([]);
      pauses.set(name, Math.max(pauses.get(name) ?? 0, longestGap(load.finishedAt.slice(from))));
    }
  }

  load.isSubmitting = false;
  await load.submitted;
  await eventually(() => store.list({ status: 'running' })).toEqual([]);

  const trails = await openTrails({ store: postgresStore(cluster.postgres) });
  const history = await readHistory(store, trails).finally(() => trails.close());
  const traces = [...history.traces.values()];
  const terms = new Set(traces.flat().flatMap(({ raft }) => raft?.term ?? []));
  const [{ count: moved }] = await postgres.query(
    'SELECT count(*)::int FROM (SELECT FROM formicary.events GROUP BY task_id HAVING count(DISTINCT writer) > 1) AS t',
    cluster.postgres.url,
  );

  expect(violationsIn(history, load.acknowledged)).toEqual([]);
  expect(terms.size).toBeGreaterThan(2 * ROUNDS);
  expect(moved).toBeGreaterThan(0);

  const stall = Math.max(...traces.map((events) => longestGap(events.map(({ at }) => at))));
  console.log(
    [
      `Faults survived: ${ROUNDS * pauses.size}, over ${traces.length} tasks, of which ${moved} changed owner.`,
      `Longest pause between commits: ${longestGap(load.finishedAt)} ms`,
      ...[...pauses].map(([name, ms]) => `  ${String(ms).padStart(6)} ms  ${name}`),
      `Longest stall of one task: ${stall} ms`,
    ].join('\n'),
  );
});

test('the checker names a lost task, a double commit, a double lesson and a broken chain', () => {
  const lesson = { kind: 'outcome', taskId: 'a', quality: 1 };
  const history = {
    traces: new Map([['a', [{ type: 'opened' }, { type: 'committed' }, { type: 'committed' }]]]),
    ledger: [lesson, lesson],
    sealed: ['a'],
    taught: ['a'],
    audit: { ok: false, problem: 'Event 3 was added.' },
  };

  expect(violationsIn(history, ['a', 'b'])).toEqual([
    'b is lost',
    'a was committed 2 times',
    'a was learned from 2 times',
    'the ledger repeats an entry',
    'Event 3 was added.',
  ]);
});
