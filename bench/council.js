// The council beside the same seven steps in LangGraph.js, with scripted agents that answer at once.
// Both sides write SQLite in WAL mode with synchronous = NORMAL, and store each step before the next.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { openCouncil } from '../dist/council.js';
import { scriptedAgents, taskFor } from './council-agents.js';

const WARM_UP_ROUNDS = 4;
const ROUNDS = 12;
const TASKS_A_ROUND = 150;
const OPEN_AT_ONCE = 10_000;
const READS = 100_000;

const folder = mkdtempSync(join(tmpdir(), 'formicary-bench-'));

/** Each side has a process of its own, since LangGraph's async hooks slow every promise beside it. */
async function throughput() {
  const sides = ['formicary', 'langGraph'].map((name) => ({
    child: fork(new URL('council-side.js', import.meta.url), [name, join(folder, `${name}.db`)]),
    elapsed: 0,
  }));

  // The sides take turns, so that noise hits both.
  for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
    for (const side of sides) {
      side.child.send(Array.from({ length: TASKS_A_ROUND }, (_, index) => `task${round}-${index}`));
      const [elapsed] = await once(side.child, 'message');
      if (round >= 0) side.elapsed += elapsed;
    }
  }
  for (const { child } of sides) child.kill();

  const [ours, theirs] = sides.map(({ elapsed }) => Math.round((1000 * ROUNDS * TASKS_A_ROUND) / elapsed));
  const ratio = (ours / theirs).toFixed(1);
  console.log(`Deliberations a second: ${ours}, against ${theirs} for LangGraph.js (${ratio} times)`);
}

/** Every leader is held until all are at work. */
async function openAtOnce() {
  const held = [];
  const execute = ({ signal }) =>
    new Promise((resolve, reject) => {
      signal.addEventListener('abort', reject);
      held.push(() => resolve({ output: 'Low risk' }));
    });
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
