// The council beside the same seven steps in LangGraph.js, with scripted agents that answer at once.
// Both sides write SQLite in WAL mode with synchronous = NORMAL, and store each step before the next.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Annotation, END, START, StateGraph } from '@langchain/langgraph';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';
import { openCouncil } from '../dist/council.js';

const ROUNDS = 8;
const TASKS_A_ROUND = 150;
const OPEN_AT_ONCE = 10_000;
const READS = 100_000;

const folder = mkdtempSync(join(tmpdir(), 'formicary-bench-'));
const taskFor = (id) => ({
  id,
  description: 'Classify the risk of this contract',
  subtasks: [{ id: 'risk', capability: 'risk' }],
});

/** Two contend and two vote, and all but the leader review. */
function scriptedAgents(execute = () => ({ output: 'Low risk' })) {
  return [0.87, 0.82, undefined, undefined].map((confidence, index) => ({
    id: `agent-${index}`,
    skills: ['risk'],
    bid: () => confidence && { confidence, subtasks: ['risk'] },
    argue: () => ({ text: 'I have done this before.' }),
    vote: () => ({ for: 'agent-0' }),
    execute,
    review: () => ({ approved: true }),
  }));
}

/** A node a phase. It has no deadlines, validation of replies or signed evidence, which all cost the council time. */
function langGraph() {
  const agents = scriptedAgents();
  const scores = new Map();
  const ask = (some, method, request) =>
    Promise.all(some.map(async (agent) => ({ agent: agent.id, ...(await agent[method](request)) })));
  const among = (ids, wanted = true) => agents.filter(({ id }) => ids.includes(id) === wanted);

  const phases = {
    bid: async ({ task }) => ({ bids: await ask(agents, 'bid', { task }) }),
    overlap: ({ bids }) => ({
      contenders: bids.filter(({ confidence }) => confidence).map(({ agent }) => agent),
    }),
    async negotiate({ task, contenders }) {
      const positions = await ask(among(contenders), 'argue', { task });
      return { positions, votes: await ask(among(contenders, false), 'vote', { task, positions }) };
    },
    elect({ contenders, votes }) {
      const count = (id) => votes.filter((vote) => vote.for === id).length;
      return { leader: contenders.toSorted((a, b) => count(b) - count(a))[0] };
    },
    execute: async ({ task, leader }) => ({ result: await among([leader])[0].execute({ task }) }),
    async validate({ task, leader, result }) {
      const reviews = await ask(among([leader], false), 'review', { task, output: result.output });
      return {
        reviews,
        status:
          2 * reviews.filter(({ approved }) => approved).length > reviews.length ? 'committed' : 'escalated',
      };
    },
    learn({ leader, status }) {
      scores.set(leader, 0.85 * (scores.get(leader) ?? 0.5) + 0.15 * (status === 'committed'));
      return { score: scores.get(leader) };
    },
  };

  const keys = [
    'task',
    'bids',
    'contenders',
    'positions',
    'votes',
    'leader',
    'result',
    'reviews',
    'status',
    'score',
  ];
  const checkpointer = SqliteSaver.fromConnString(join(folder, 'langgraph.db'));
  checkpointer.db.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL');

  const graph = new StateGraph(Annotation.Root(Object.fromEntries(keys.map((key) => [key, Annotation()]))))
    .addSequence(phases)
    .addEdge(START, 'bid')
    .addEdge('learn', END)
    .compile({ checkpointer });

  return (task) => graph.invoke({ task }, { configurable: { thread_id: task.id }, durability: 'sync' });
}

async function throughput() {
  const council = await openCouncil({ path: join(folder, 'council.db'), agents: scriptedAgents() });
  const sides = { formicary: (task) => council.submit(task), langGraph: langGraph() };
  const elapsed = { formicary: 0, langGraph: 0 };

  // Round 0 warms up. The sides take turns, so that noise hits both.
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [name, deliberate] of Object.entries(sides)) {
      const start = performance.now();
      for (let index = 0; index < TASKS_A_ROUND; index++) {
        const { status } = await deliberate(taskFor(`${round}-${index}`));
        if (status !== 'committed') throw new Error(`${name} ended as ${status}.`);
      }
      if (round > 0) elapsed[name] += performance.now() - start;
    }
  }
  await council.close();

  const rate = (name) => Math.round((1000 * ROUNDS * TASKS_A_ROUND) / elapsed[name]);
  const ratio = (elapsed.langGraph / elapsed.formicary).toFixed(1);
  console.log(
    `Deliberations a second: ${rate('formicary')}, against ${rate('langGraph')} for LangGraph.js (${ratio} times)`,
  );
}

/** Every leader is held until all are at work. */
async function openAtOnce() {
  const held = [];
  const execute = () => new Promise((resolve) => held.push(() => resolve({ output: 'Low risk' })));
  const policy = { timeoutsMs: { execute: 600_000 } };
  const council = await openCouncil({
    path: join(folder, 'open.db'),
    agents: scriptedAgents(execute),
    policy,
  });

  const decisions = Array.from({ length: OPEN_AT_ONCE }, (_, index) =>
    council.submit(taskFor(`open-${index}`)),
  );
  while (held.length < OPEN_AT_ONCE) await nextTurn();
  for (const release of held) release();

  const committed = (await Promise.all(decisions)).filter(({ status }) => status === 'committed').length;
  const peak = Math.round(process.resourceUsage().maxRSS / 1024);
  console.log(
    `${OPEN_AT_ONCE} open at once: ${committed} committed, at a peak of ${peak} MB for the whole process`,
  );
  return council;
}

async function reputationReads(council) {
  const times = [];
  for (let read = 0; read < READS; read++) {
    const start = performance.now();
    await council.reputation('agent-0', 'risk');
    times.push(performance.now() - start);
  }

  times.sort((a, b) => a - b);
  const microseconds = (share) => Math.round(1000 * times[share * READS]);
  console.log(
    `Reading a reputation of ${OPEN_AT_ONCE} outcomes: p50 ${microseconds(0.5)} µs, p99 ${microseconds(0.99)} µs`,
  );
}

try {
  await throughput();
  const council = await openAtOnce();
  await reputationReads(council);
  await council.close();
} finally {
  rmSync(folder, { recursive: true, force: true });
}
