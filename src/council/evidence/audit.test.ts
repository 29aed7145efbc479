import { copyFileSync } from 'node:fs';
import { DatabaseSync } from '@photostructure/sqlite';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { councilOf, reviewer, storePath, task, worker } from '../../../test/support/council.js';
import { SqliteCouncilStore } from '../../stores/sqlite/council-store.js';
import { Records } from '../records.js';
import { pruneTasks } from './prune.js';

const agents = [worker('a', 0.8, { costUsd: 0.1 }), reviewer('r', true, 'Fine.')];
const SEALED = ['approved', 'held', 'last'];

/** Three tasks, of which one was sealed three times. */
async function storeOfThree() {
  const path = storePath();
  const council = await councilOf(agents, { path, quorum: 'human_in_the_loop' });

  for (const id of ['approved', 'held']) await council.submit(task(id));
  await council.approve({ taskId: 'approved', by: 'ana' });
  await council.reportOutcome({ taskId: 'approved', quality: 0.4 });
  await council.submit(task('last', { description: `\0${'x'.repeat(300)}` }));
  await council.reject({ taskId: 'last' });
  await council.close();
  return path;
}

/** What `verify` says of the whole store, and of each task, after `tamper` has had a copy of it. */
async function verdictsAfter(original, tamper) {
  const path = storePath();
  for (const suffix of ['', '.key']) copyFileSync(original + suffix, path + suffix);

  const database = new DatabaseSync(path);
  database.exec('PRAGMA synchronous = OFF');
  const taskId = tamper(database);
  database.close();

  const store = new SqliteCouncilStore(path);
  const records = new Records(store, Date.now);
  const [whole, own] = [await records.audit(), await records.verify(taskId)];
  await store.close();
  return { whole, own };
}

function pathsIn(value, path = []) {
  if (value === null || typeof value !== 'object') return [path];
  return [path, ...Object.entries(value).flatMap(([key, child]) => pathsIn(child, [...path, key]))];
}

const other = (value) =>
  typeof value === 'number' ? value + 1 : typeof value === 'string' ? `x${value}` : !value;

function edited(json, pick, edit) {
  const document = JSON.parse(json);
  const paths = pathsIn(document).slice(1);
  const path = paths[pick % paths.length];

  edit(
    path.slice(0, -1).reduce((value, key) => value[key], document),
    path.at(-1),
  );
  return JSON.stringify(document);
}

const KEYS = { steps: 'position', seals: 'place', ledger: 'seq', tasks: 'number' };

const EDITS = {
  'change a value': (json, pick) => edited(json, pick, (parent, key) => (parent[key] = other(parent[key]))),
  'drop a value': (json, pick) =>
    edited(json, pick, (parent, key) => (Array.isArray(parent) ? parent.splice(key, 1) : delete parent[key])),
  'add a value': (json, pick) =>
    edited(json, pick, (parent, key) =>
      Array.isArray(parent) ? parent.splice(key, 0, parent[key]) : Object.assign(parent, { more: 1 }),
    ),
  'cut it short': (json, pick) => json.slice(0, pick % json.length),
};

function tampered(database, { table, deed, row: pickRow, pick }) {
  const key = KEYS[table];
  const rows = database
    .prepare(`SELECT * FROM ${table} ORDER BY ${key}`)
    .all()
    .filter((row) => row.task_id !== '');
  const row = rows[pickRow % rows.length];
  const set = (column, value) =>
    database.prepare(`UPDATE ${table} SET ${column} = ? WHERE ${key} = ?`).run(value, row[key]);

  if (deed === 'delete the row') {
    database.prepare(`DELETE FROM ${table} WHERE ${key} = ?`).run(row[key]);
  } else if (deed === 'renumber the row' && table !== 'tasks') {
    const column = table === 'steps' && pick % 2 ? 'seq' : key;
    const isLast = row === rows.at(-1);
    set(column, row[column] + (isLast ? 1 : 1000));
  } else if (table === 'tasks') {
    const column = ['id', 'kind', 'title', 'status', 'opened_at', 'updated_at'][pick % 6];
    set(column, column === 'status' ? 'running' : other(row[column]));
  } else if (deed === 'repeat the row') {
    const copy = { ...row, ...('seq' in row && { seq: 1000 }), [key]: rows.at(-1)[key] + 1 };
    database
      .prepare(`INSERT INTO ${table} VALUES (${Object.keys(copy).fill('?')})`)
      .run(...Object.values(copy));
  } else {
    set('json', EDITS[deed](row.json, pick));
  }
  return row.task_id ?? row.id ?? JSON.parse(row.json).taskId;
}

async function withTwoPruned() {
  const path = await storeOfThree();
  const store = new SqliteCouncilStore(path);

  expect(await pruneTasks(store, { before: Infinity, now: 1, spared: new Set() })).toMatchObject({
    count: 2,
  });
  await store.close();
  return path;
}

test.each([
  ['', storeOfThree],
  [', also after pruning', withTwoPruned],
])(
  "any change, addition or deletion in a sealed task's rows or in the ledger is reported%s",
  async (_, newStore) => {
    const path = await newStore();
    for (const id of SEALED)
      expect(await verdictsAfter(path, () => id)).toMatchObject({ whole: { ok: true }, own: { ok: true } });

    const tampering = fc.record({
      table: fc.constantFrom(...Object.keys(KEYS)),
      deed: fc.constantFrom('delete the row', 'repeat the row', 'renumber the row', ...Object.keys(EDITS)),
      row: fc.nat(1000),
      pick: fc.nat(100_000),
    });

    await fc.assert(
      fc.asyncProperty(tampering, async (choice) => {
        const verdicts = await verdictsAfter(path, (database) => tampered(database, choice));
        expect(verdicts).toMatchObject({ whole: { ok: false }, own: { ok: false } });
      }),
      { numRuns: Number(process.env.TAMPER_RUNS ?? 100) },
    );
  },
  600_000,
);

test('a forged approval is named as the first event that no seal covers', async () => {
  const { whole, own } = await verdictsAfter(await storeOfThree(), (database) => {
    const forged = [
      { type: 'approved', subtask: 'work', by: 'ana', at: 1 },
      { type: 'committed', subtask: 'work', leader: 'a', at: 1 },
    ];
    database
      .prepare("INSERT INTO steps SELECT 9000, task_id, max(seq) + 2, ? FROM steps WHERE task_id = 'held'")
      .run(JSON.stringify(forged));
    return 'held';
  });

  expect(own).toMatchObject({
    ok: false,
    problem: expect.stringContaining(`last 2 events, from event ${own.event}`),
  });
  expect(whole).toEqual({ ...own, taskId: 'held' });
});

test.each(['approved', 'committed'])(
  'a forged "%s" in a task set back to running is named, and never sealed',
  async (type) => {
    const path = await storeOfThree();
    const database = new DatabaseSync(path);
    database
      .prepare(
        `INSERT INTO steps SELECT (SELECT max(position) + 1 FROM steps), task_id, max(seq) + 1, ?
       FROM steps WHERE task_id = 'held'`,
      )
      .run(JSON.stringify([{ type, subtask: 'work', by: 'ana', leader: 'a', at: 1 }]));
    database.exec("UPDATE tasks SET status = 'running', owner = 'gone' WHERE id = 'held'");
    database.close();

    const council = await councilOf(agents, { path });
    expect(await council.resume()).toEqual([]);
    await expect(council.cancel('held')).rejects.toMatchObject({ code: 'forged_ruling' });

    const forgery = { ok: false, problem: expect.stringContaining('did not sign') };
    expect([await council.verify('held'), await council.audit()]).toMatchObject([forgery, forgery]);
  },
);

test('a ledger entry of no stored task fails every task', async () => {
  const { whole, own } = await verdictsAfter(await storeOfThree(), (database) => {
    database.exec(
      `INSERT INTO ledger SELECT NULL, json_set(json, '$.taskId', 'made-up') FROM ledger LIMIT 1`,
    );
    return 'held';
  });

  expect([whole.problem, own.problem]).toEqual([
    expect.stringContaining('was added'),
    expect.stringContaining('made-up'),
  ]);
});

test('tasks that come to rest meanwhile fail nothing', async () => {
  const council = await councilOf(agents, { quorum: 'majority' });
  await council.submit(task('t0'));

  for (let round = 1; round <= 8; round++) {
    const busy = Promise.all([
      council.submit(task(`t${round}`)),
      council.reportOutcome({ taskId: 't0', quality: round / 20 }),
    ]);
    for (let looks = 0; looks < 5; looks++) {
      expect(await Promise.all([council.audit(), council.verify('t0')])).toMatchObject([
        { ok: true },
        { ok: true },
      ]);
    }
    await busy;
  }
});
