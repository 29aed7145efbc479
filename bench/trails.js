// The CPU time of a words-only consult beside a MiniSearch query over the same catalogue, and of the hint after a
// verdict or a forget beside the one before. Tasks are generated. See trails.md.
// Usage: node bench/trails.js [learned tasks ...]   (10000 by default)
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import MiniSearch from 'minisearch';
import { openTrails } from '../dist/trails.js';

const CAPABILITIES = 1000;
const KINDS_OF_TASK = 2000;
const QUERIES = 2000;
const ROUNDS = 3;
const MINUTE = 60_000;
const BATCH = 1000;
const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [10_000];

let state = 1;
function random() {
  state = (state * 48271) % 2147483647;
  return state / 2147483647;
}

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const pick = (items) => items[Math.floor(random() * items.length)];

// Word frequencies fall off with rank, as in a real language, and the commonest are English.
const common = 'the to a of and for in is with that on my can you it from this'.split(' ');
const invented = many(20_000, () => many(3, () => pick('bcdfghklmnprstvz') + pick('aeiou')).join(''));
const vocabulary = [...common, ...invented];
const word = () => vocabulary[Math.floor(vocabulary.length ** random()) - 1];

const catalogue = many(CAPABILITIES, (index) => {
  const topic = many(5, () => pick(invented));
  const description = [...topic, ...many(20, word)].join(' ');
  return { id: `server${index % 50}/${topic[0]}_${topic[1]}`, kind: 'mcp', description, topic };
});
const routes = many(KINDS_OF_TASK, () => many(1 + Math.floor(random() * 4), () => pick(catalogue)));

/** No two tasks have the same text, which is the worst case for trails. */
function task() {
  const route = pick(routes);
  const text = [...route.flatMap(({ topic }) => [pick(topic), pick(topic)]), ...many(15, word)].join(' ');
  return { task: text, calls: route.map(({ id }) => ({ capability: id, ok: true })), outcome: 'accepted' };
}

/** In milliseconds. */
async function cpuOf(work) {
  const start = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

const quantile = (times, share) => times.toSorted((a, b) => a - b)[Math.floor(times.length * share)];
const rounded = (value) => Number(value.toPrecision(3));

const search = new MiniSearch({ fields: ['id', 'description'] });
search.addAll(catalogue);

let now = Date.UTC(2026, 0, 1);
const folder = mkdtempSync(join(tmpdir(), 'formicary-bench-'));
const path = join(folder, 'trails.db');
const trails = await openTrails({ path, now: () => now });
await trails.register(catalogue);

let learned = 0;
const consultCpu = () => cpuOf(() => trails.consult({ task: task().task }));

/** All that a process spends from its start, as `formicary trails hint` does. */
function newProcessCpu() {
  const program = `
    const { openTrails } = await import(${JSON.stringify(import.meta.resolve('../dist/trails.js'))});
    const trails = await openTrails({ path: ${JSON.stringify(path)}, now: () => ${now} });
    await trails.consult({ task: ${JSON.stringify(task().task)} });
    console.log((process.cpuUsage().user + process.cpuUsage().system) / 1000);`;
  return Number(execFileSync(process.execPath, ['--input-type=module', '-e', program]));
}

async function learnUpTo(size) {
  for (; learned < size; learned += BATCH) {
    await trails.recordMany(
      many(BATCH, (index) => ({ ...task(), id: `run-${learned + index}`, at: now + index * MINUTE })),
    );
    now += BATCH * MINUTE;
    await trails.consult({ task: '' });
  }
}

async function besideSearch() {
  const times = { trails: [], search: [] };
  for (const { task: text } of many(QUERIES, task)) {
    times.search.push(await cpuOf(() => search.search(text)));
    times.trails.push(await cpuOf(() => trails.consult({ task: text })));
  }

  const ratioAt = (share) => rounded(quantile(times.trails, share) / quantile(times.search, share));
  return {
    'p50 ms': rounded(quantile(times.trails, 0.5)),
    'p99 ms': rounded(quantile(times.trails, 0.99)),
    'p50 / MiniSearch': ratioAt(0.5),
    'p99 / MiniSearch': ratioAt(0.99),
    'peak MB': Math.round(process.resourceUsage().maxRSS / 1024),
  };
}

const changes = {
  verdict: (taskId) => trails.verdict({ taskId, outcome: 'abandoned' }),
  forget: (taskId) => trails.forget({ taskId }),
};

/** Medians, for a change to a task that is about `age` tasks back. */
async function aroundChange(change, age) {
  const rounds = [];

  for (let round = 0; round < ROUNDS; round++) {
    const [coldBefore, before] = [newProcessCpu(), await consultCpu()];
    const itself = await cpuOf(() => changes[change](`run-${learned - age - round}`));
    const [coldAfter, after] = [newProcessCpu(), await consultCpu()];
    rounds.push({ itself, warm: after / before, cold: coldAfter / coldBefore });
  }

  const median = (key) =>
    rounded(
      quantile(
        rounds.map((round) => round[key]),
        0.5,
      ),
    );
  return {
    change,
    'tasks back': age,
    'its own ms': median('itself'),
    'hint after / before': median('warm'),
    'the same in a new process': median('cold'),
  };
}

for (const size of sizes) {
  await learnUpTo(size);
  console.table([{ tasks: size, ...(await besideSearch()) }]);

  const rows = [];
  for (const change of Object.keys(changes)) {
    for (const age of [1, 500]) rows.push(await aroundChange(change, age));
  }
  console.table(rows);
}

await trails.close();
rmSync(folder, { recursive: true });
