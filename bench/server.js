// Does the server slow down with a large store, or grow behind a reader that has stalled?
//   node bench/server.js [small] [large]
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { DatabaseSync } from '@photostructure/sqlite';
import { createClient } from '../dist/client.js';
import { openCouncil } from '../dist/council.js';

const [SMALL = 1000, LARGE = 100_000] = process.argv.slice(2).map(Number);
const ORIGINALS = 10;
const ROUNDS = 200;
const WARM_UP = 30;
const READERS = 20;
const MB = 1_000_000;

const bin = fileURLToPath(new URL('../dist/bin.js', import.meta.url));
const REPORT_MEMORY =
  'data:text/javascript,process.on("message",()=>{gc();gc();process.send(process.memoryUsage())})';

const scripted = (id, confidence) => ({
  id,
  skills: ['coding', 'deploy'],
  bid: ({ task }) => ({ confidence, subtasks: task.subtasks.map((subtask) => subtask.id) }),
  execute: () => ({ output: `The work of ${id}`, costUsd: 0.01 }),
  review: () => ({ approved: true }),
});

/** Has scripted agents deliberate on `count` tasks. Every tenth waits for a person. */
async function deliberate(path, prefix, count) {
  const council = await openCouncil({
    path,
    agents: [scripted('ada', 0.9), scripted('bob', 0.6), scripted('cy', 0.3)],
    policy: { quorum: { overrides: { deploy: 'human_in_the_loop' } } },
  });

  for (let n = 0; n < count; n++) {
    const subtasks = [{ id: 'work', capability: n % 10 === 0 ? 'deploy' : 'coding' }];
    await council.submit({ id: `${prefix}${n}`, description: `Task ${n}`, subtasks });
  }
  await council.close();
}

/** Copies the rows of the real deliberations under new ids, which takes seconds where deliberating takes minutes. */
function multiply(path, copies) {
  const database = new DatabaseSync(path);

  database.exec(`
    PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -200000;
    CREATE TEMP TABLE copies AS
      WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < ${copies - 1}) SELECT n FROM c;
    CREATE TEMP TABLE t AS SELECT * FROM tasks;
    CREATE TEMP TABLE s AS SELECT * FROM steps;
    CREATE TEMP TABLE l AS SELECT * FROM ledger;
    INSERT INTO tasks SELECT NULL, n || id, kind, title, status, opened_at, updated_at, owner
      FROM copies CROSS JOIN t;
    INSERT INTO steps SELECT position + n * (SELECT max(position) FROM s), n || task_id, seq,
      replace(json, '"' || task_id || '"', '"' || n || task_id || '"') FROM copies CROSS JOIN s;
    INSERT INTO ledger SELECT NULL, replace(json, '"taskId":"', '"taskId":"' || n) FROM copies CROSS JOIN l;
  `);
  database.close();
}

async function serverWith(size, cleanUps) {
  const folder = mkdtempSync(join(tmpdir(), 'formicary-bench-'));
  const path = join(folder, '.formicary', 'council.db');
  cleanUps.unshift(() => rmSync(folder, { recursive: true }));

  writeFileSync(join(folder, 'formicary.yaml'), 'server: { limits: { requestsPerMinute: 1000000 } }\n');
  await deliberate(path, '-t', ORIGINALS);
  multiply(path, size / ORIGINALS);

  const child = fork(bin, ['serve', '--port', '0', '--json'], {
    cwd: folder,
    env: { PATH: process.env.PATH },
    execArgv: ['--expose-gc', '--import', REPORT_MEMORY],
    silent: true,
  });
  const exited = once(child, 'exit');
  cleanUps.unshift(() => child.kill('SIGKILL') && exited);

  const greeting = JSON.parse((await once(createInterface(child.stdout), 'line'))[0]);
  return { ...greeting, api: createClient(greeting), size, path, child };
}

const anyTask = ({ size }, round) => `${1 + ((round * 7919) % (size / ORIGINALS - 1))}-t${round % ORIGINALS}`;

const reads = {
  'newest tasks': ({ api }) => api.tasks(),
  'tasks from the middle': ({ api, size }) => api.tasks({ before: size / 2 }),
  'tasks by status': ({ api }) => api.tasks({ status: 'escalated' }),
  escalations: ({ api }) => api.escalations({ limit: 10 }),
  agents: ({ api }) => api.agents(),
  trace: (server, round) => server.api.trace({ taskId: anyTask(server, round) }),
};

/** The two servers take turns, so that noise hits both. */
async function compareReads(servers) {
  const rows = {};

  for (const [name, read] of Object.entries(reads)) {
    const times = servers.map(() => []);

    for (let round = 0; round < WARM_UP + ROUNDS; round++) {
      for (const side of round % 2 ? [0, 1] : [1, 0]) {
        const start = performance.now();
        await read(servers[side], round);
        if (round >= WARM_UP) times[side].push(performance.now() - start);
      }
    }

    const [small, large] = times.map((each) => each.sort((a, b) => a - b)[ROUNDS / 2]);
    rows[name] = {
      [`ms at ${SMALL}`]: rounded(small),
      [`ms at ${LARGE}`]: rounded(large),
      ratio: rounded(large / small),
    };
  }

  console.table(rows);
  return Object.values(rows).every(({ ratio }) => ratio <= 2);
}

async function liveMegabytes({ child }) {
  child.send('memory');
  const [{ heapUsed, external }] = await once(child, 'message');
  return (heapUsed + external) / MB;
}

/** Each reader asks for the whole history and reads none of it, while new events keep coming. */
async function stallReaders(server) {
  const { hostname, port, host } = new URL(server.url);
  const before = await liveMegabytes(server);

  const sockets = Array.from({ length: READERS }, () => connect(port, hostname).pause());
  for (const socket of sockets) {
    socket.write(
      `GET /api/v1/events?after=0 HTTP/1.1\r\nhost: ${host}\r\nauthorization: Bearer ${server.token}\r\n\r\n`,
    );
  }
  await sleep(5000);
  const stalled = await liveMegabytes(server);

  await deliberate(server.path, 'later', 500);
  await sleep(5000);
  const later = await liveMegabytes(server);

  const metrics = await fetch(`${server.url}/metrics`, {
    headers: { authorization: `Bearer ${server.token}` },
  });
  const open = Number(/^formicary_open_streams (\d+)/m.exec(await metrics.text())[1]);
  for (const socket of sockets) socket.destroy();

  console.log(`${open} stalled readers behind a store of ${Math.round(statSync(server.path).size / MB)} MB:`);
  console.table({
    'live MB': { before: rounded(before), stalled: rounded(stalled), '500 tasks later': rounded(later) },
  });
  return open === READERS && later / before <= 1.1;
}

function rounded(value) {
  return Number(value.toFixed(2));
}

const cleanUps = [];
try {
  const servers = [await serverWith(SMALL, cleanUps), await serverWith(LARGE, cleanUps)];
  const results = [await compareReads(servers), await stallReaders(servers[1])];

  if (results.includes(false)) process.exitCode = 1;
} finally {
  for (const cleanUp of cleanUps) await cleanUp();
}
