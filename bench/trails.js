// Times a words-only consult beside a MiniSearch query over the same catalogue, on generated tasks.
// Usage: node bench/trails.js [learned tasks ...]   (10000 and 100000 by default)
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import MiniSearch from 'minisearch';
import { openTrails } from '../dist/trails.js';

const CAPABILITIES = 1000;
const KINDS_OF_TASK = 2000;
const QUERIES = 5000;
const MINUTE = 60_000;
const BATCH = 1000;
const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [10_000, 100_000];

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

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const quantile = (times, share) => times.toSorted((a, b) => a - b)[Math.floor(times.length * share)];

const search = new MiniSearch({ fields: ['id', 'description'] });
search.addAll(catalogue);

let now = Date.UTC(2026, 0, 1);
const folder = mkdtempSync(join(tmpdir(), 'formicary-bench-'));
const trails = await openTrails({ path: join(folder, 'trails.db'), now: () => now });
await trails.register(catalogue);

const rows = [];
let learned = 0;

for (const size of sizes) {
  for (; learned < size; learned += BATCH) {
    await trails.recordMany(
      many(BATCH, (index) => ({ ...task(), id: `run-${learned + index}`, at: now + index * MINUTE })),
    );
    now += BATCH * MINUTE;
    await trails.consult({ task: '' });
  }

  const times = { trails: [], search: [] };
  let hinted = 0;
  for (const { task: text } of many(QUERIES, task)) {
    times.search.push(await timed(() => search.search(text)));
    times.trails.push(
      await timed(async () => (hinted += (await trails.consult({ task: text })).route.length > 0)),
    );
  }

  const [p50, p99] = [0.5, 0.99].map((share) => ({
    trails: quantile(times.trails, share),
    search: quantile(times.search, share),
  }));
  console.error(`Measured at ${size} tasks.`);
  rows.push({
    tasks: size,
    'p50 ms': p50.trails.toFixed(2),
    'p99 ms': p99.trails.toFixed(2),
    'p50 / MiniSearch': (p50.trails / p50.search).toFixed(2),
    'p99 / MiniSearch': (p99.trails / p99.search).toFixed(2),
    'hinted %': Math.round((100 * hinted) / QUERIES),
    'peak MB': Math.round(process.resourceUsage().maxRSS / 1024),
  });
}

console.table(rows);
await trails.close();
rmSync(folder, { recursive: true });
