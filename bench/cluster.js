// One council with scripted agents in this process, on three etcd members and PostgreSQL.
//   node bench/cluster.js [open at once] [tasks in a row]
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Etcd3 } from 'etcd3';
import { build } from 'tsdown';
import { rateOf, startStores } from './cluster-stores.js';

const TARGET = 0.5;
const STEADY_AT_ONCE = 200;
const HOUR_MS = 3_600_000;
const [open = 10_000, inARow = 50_000] = process.argv.slice(2).map(Number);

const { Council, readOptions, openClusterStore } = await bundle([
  'council/council',
  'council/options',
  'stores/cluster/council-store',
]);
const { folder, etcd, postgres, url } = await startStores();

let writes = 0;
let whileWorking = () => {};
const council = await openCouncil();

await runInARow();
const isMet = await runAtOnce();

await council.close();
await Promise.all([etcd.stop(), postgres.stop()]);
process.exitCode = isMet ? 0 : 1;

/** The package exports no way to put agents of this process on a cluster, so these are built as dist/ is. */
async function bundle(modules) {
  const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
  const outDir = path('../dist/bench');
  const entry = Object.fromEntries(modules.map((module, index) => [index, path(`../src/${module}.ts`)]));

  await build({ config: false, entry, outDir, fixedExtension: false, dts: false, logLevel: 'error' });
  const loaded = await Promise.all(modules.map((_, index) => import(join(outDir, `${index}.js`))));
  rmSync(outDir, { recursive: true });
  return Object.assign({}, ...loaded);
}

async function openCouncil() {
  const store = await openClusterStore({
    etcd: { endpoints: etcd.endpoints },
    postgres: { url },
    keyFile: join(folder, 'signing.key'),
    leaseSeconds: 3,
    compact: true,
  });

  const append = store.append.bind(store);
  store.append = (change) => {
    writes += 1;
    return append(change);
  };

  const agent = (id, confidence) => ({
    id,
    skills: ['general'],
    bid: () => ({ confidence, subtasks: ['work'] }),
    execute: async () => ({ output: (await whileWorking()) ?? 'done' }),
    review: () => ({ approved: true }),
  });
  const agents = [agent('ant', 0.9), agent('bee', 0.6), agent('wasp', 0.5)];
  return new Council(store, readOptions({ agents, policy: { timeoutsMs: { execute: HOUR_MS } } }));
}

async function submit(id) {
  const { status, reason } = await council.submit({ id, description: `Do task ${id}` });
  if (status !== 'committed') throw new Error(`Task ${id} is ${status}: ${reason}`);
}

async function runInARow() {
  if (inARow === 0) return;
  console.log(`${inARow} tasks, ${STEADY_AT_ONCE} at a time (sizes in MB)`);

  const rows = [];
  const step = Math.ceil(inARow / 10);

  for (let done = 0; done < inARow; done += step) {
    const rate = await rateOf(step, STEADY_AT_ONCE, (index) => submit(`row-${done + index}`));
    rows.push({ tasks: done + step, 'a second': Math.round(rate), ...(await sizes()) });
  }
  console.table(rows);
}

async function sizes() {
  const megabytes = (bytes) => Number((bytes / 1e6).toFixed(1));
  const [member] = etcd.members;
  const [{ bytes }] = await postgres.query('SELECT pg_database_size(current_database()) AS bytes', url);

  return {
    'etcd in use': megabytes(await member.metric('etcd_mvcc_db_total_size_in_use_in_bytes')),
    'etcd file': megabytes(await member.metric('etcd_mvcc_db_total_size_in_bytes')),
    'etcd memory': megabytes(await member.metric('process_resident_memory_bytes')),
    PostgreSQL: megabytes(bytes),
  };
}

async function runAtOnce() {
  // No agent finishes until every deliberation has reached its execution.
  const atWork = [];
  let memory;
  whileWorking = () =>
    new Promise((resolve) => {
      if (atWork.push(resolve) < open) return;
      memory = process.memoryUsage().rss;
      for (const finish of atWork) finish();
    });

  const before = await etcdRate();
  writes = 0;
  const start = performance.now();
  await Promise.all(Array.from({ length: open }, (_, index) => submit(`open-${index}`)));

  // A read waits until PostgreSQL has everything.
  const unfinished = await council.list({ status: 'running' });
  const rate = (1000 * open) / (performance.now() - start);
  const after = await etcdRate();

  const allowed = Math.max(before, after) / (writes / open);
  console.log(
    `${open} open at once in ${Math.round(memory / 1e6)} MB; ${open - unfinished.length} completed`,
  );
  console.log(`etcd alone: ${before.toFixed(0)} transactions a second before, ${after.toFixed(0)} after`);
  console.log(
    `At ${writes / open} writes each, the faster allows ${allowed.toFixed(0)} deliberations a second`,
  );
  console.log(
    `Measured: ${rate.toFixed(0)} a second, ${(rate / allowed).toFixed(2)} of that (target ${TARGET})`,
  );
  return unfinished.length === 0 && rate >= TARGET * allowed;
}

/** Plain compare-and-swaps of a few bytes, 128 in flight, straight to the leader. */
async function etcdRate() {
  const client = new Etcd3({ hosts: (await etcd.leader()).endpoint });
  const prefix = `baseline/${Date.now()}/`;
  const revisions = [];

  const rate = await rateOf(20_000, 128, async (_, lane) => {
    const key = Buffer.from(prefix + lane);
    const { succeeded, header } = await client.kv.txn({
      compare: [{ key, target: 'Mod', result: 'Equal', mod_revision: revisions[lane] ?? 0 }],
      success: [{ request_put: { key, value: key } }],
    });
    if (!succeeded) throw new Error('A swap of the baseline failed.');
    revisions[lane] = header.revision;
  });

  client.close();
  return rate;
}
