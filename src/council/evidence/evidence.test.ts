import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { DatabaseSync } from '@photostructure/sqlite';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { councilOf, never, reviewer, storePath, task, worker } from '../../../test/support/council.js';
import { verifyExport } from './formats.js';
import { leafHash, merkleRoot } from './merkle.js';

async function sealed(options) {
  const author = worker('=cmd|a', 0.8, {
    execute: () => ({ output: { text: 'Grüße, "世界"\r\n', sum: 1.5 } }),
  });
  const council = await councilOf([author, reviewer('r', true, 'Fine.')], { quorum: 'majority', ...options });
  await council.submit(task());

  const verify = (text) =>
    verifyExport(typeof text === 'string' ? text : JSON.stringify(text), council.publicKey());
  return { council, verify, evidence: JSON.parse(await council.export('t1')) };
}

/** The path to every value that is no container. */
function leavesOf(value, path = []) {
  if (value === null || typeof value !== 'object') return [path];
  return Object.entries(value).flatMap(([key, child]) => leavesOf(child, [...path, key]));
}

function changedAt(document, path) {
  const copy = structuredClone(document);
  const parent = path.slice(0, -1).reduce((value, key) => value[key], copy);
  const old = parent[path.at(-1)];

  parent[path.at(-1)] =
    typeof old === 'string'
      ? (old[0] === '0' ? '1' : '0') + old.slice(1)
      : typeof old === 'number'
        ? old + 1
        : !old;
  return copy;
}

test.each(['json', 'csv', 'otel'])('an export as %s verifies with the public key alone', async (format) => {
  const { council, verify, evidence } = await sealed();
  const text = await council.export('t1', format);

  expect(verify(text)).toEqual({
    ok: true,
    taskId: 't1',
    root: evidence.seal.root,
    events: evidence.events.length,
  });
  expect(verify(text.replaceAll('\n', '\r\n')).ok).toBe(true);
});

test('a change to any value of an event fails, and names the event', async () => {
  const { verify, evidence } = await sealed();

  for (const path of leavesOf(evidence.events)) {
    const event = Number(path[0]) + 1;
    expect(verify(changedAt(evidence, ['events', ...path]))).toEqual({
      ok: false,
      event,
      problem: `Event ${event} was changed.`,
    });
  }
});

test('a digit that is changed into an exponent fails, and names the event', async () => {
  const { council, verify } = await sealed();
  const text = (await council.export('t1')).replace(/("at": \d)\d/, '$1e');

  expect(verify(text)).toEqual({ ok: false, event: 1, problem: 'Event 1 was changed.' });
});

test('a stored task says how many of its events came after the seal', async () => {
  const agents = [worker('a'), worker('b', 0.1, { execute: never })];
  const council = await councilOf(agents, { quorum: 'human_in_the_loop' });
  await council.submit(task());
  await council.reassign({ taskId: 't1', agent: 'b' }, { wait: false });

  const { events, unsealed } = await council.verify('t1');

  expect(unsealed).toBeGreaterThan(0);
  expect(events + unsealed).toBe((await council.trace('t1')).length);
});

test('a change to any value of the seal or of a trace fails', async () => {
  const { council, verify, evidence } = await sealed();
  const trace = JSON.parse(await council.export('t1', 'otel'));

  for (const path of leavesOf(evidence.seal))
    expect(verify(changedAt(evidence, ['seal', ...path])).ok).toBe(false);
  for (const path of leavesOf(trace)) expect(verify(changedAt(trace, path)).ok, path.join('.')).toBe(false);
});

test('a change to any letter or digit of a CSV export fails', async () => {
  const { council, verify } = await sealed();
  const text = await council.export('t1', 'csv');
  const places = [...text.matchAll(/[a-z0-9]/g)].map(({ index }) => index);

  fc.assert(
    fc.property(fc.constantFrom(...places), (place) => {
      const changed = text.slice(0, place) + (text[place] === 'x' ? 'y' : 'x') + text.slice(place + 1);
      expect(verify(changed).ok).toBe(false);
    }),
  );
  expect(verify(text.replace(',review,work,1,r,', ',review,work,1,q,')).problem).toMatch(
    /^Event \d+ was changed/,
  );
});

test.each([
  ['was dropped', (events) => events.toSpliced(3, 1)],
  ['was dropped', (events) => events.slice(0, 3)],
  ['is out of order', (events) => events.toSpliced(3, 2, events[4], events[3])],
  ['was added', (events) => events.toSpliced(3, 0, { type: 'approved' })],
])('event 4 is named when it %s', async (what, tamper) => {
  const { verify, evidence } = await sealed();

  expect(verify({ ...evidence, events: tamper(evidence.events) }).problem).toBe(`Event 4 ${what}.`);
});

test('a forger who mends the hashes, or signs with another key, still fails', async () => {
  const { verify, evidence } = await sealed();
  const events = evidence.events.slice(0, -1);
  const leaves = events.map(leafHash);

  expect(verify({ ...evidence, events, seal: { ...evidence.seal, leaves } }).ok).toBe(false);
  expect(
    verify({ ...evidence, events, seal: { ...evidence.seal, leaves, root: merkleRoot(leaves) } }).ok,
  ).toBe(false);
  expect(verify((await sealed()).evidence).problem).toContain('the trusted key is');
});

test('the root is that of RFC 6962, over the canonical JSON of RFC 8785', () => {
  const sha = (...parts) => createHash('sha256').update(Buffer.concat(parts)).digest();
  const [a, b, c] = ['{"a":1,"b":1e+21}', '"é"', '[]'].map((json) => sha(Buffer.of(0), Buffer.from(json)));
  const root = sha(Buffer.of(1), sha(Buffer.of(1), a, b), c);

  expect(merkleRoot([{ b: 1e21, a: 1.0 }, 'é', []].map(leafHash))).toBe(root.toString('hex'));
});

test("an agent's id is no formula in a spreadsheet", async () => {
  const rows = parse(await (await sealed()).council.export('t1', 'csv'), { columns: true });

  expect(rows.find(({ type }) => type === 'started').agent).toBe("'=cmd|a");
});

test('a late outcome is a new entry in the chain, and the earlier export still verifies', async () => {
  const { council, verify, evidence } = await sealed();

  await council.reportOutcome({ taskId: 't1', quality: 0 });

  expect(await council.audit()).toMatchObject({ ok: true, seals: 2 });
  expect(verify(await council.export('t1')).events).toBeGreaterThan(verify(evidence).events);
});

test.each([
  [
    "UPDATE steps SET json = replace(json, 'Fine.', 'Great.') WHERE task_id = 't1'",
    /^Event \d+ was changed/,
    't1',
  ],
  ['DELETE FROM seals WHERE place = 1', /^The chain is broken before seal 2/, 't2'],
])('an audit finds `%s`', async (sql, problem, taskId) => {
  const path = storePath();
  const { council } = await sealed({ path });
  await council.submit(task('t2'));

  const database = new DatabaseSync(path);
  database.exec(sql);
  database.close();

  expect(await council.audit()).toMatchObject({ ok: false, taskId, problem: expect.stringMatching(problem) });
  expect((await council.verify(taskId)).ok).toBe(false);
});

test('the key is private to the user, and outlives a restart', async () => {
  const path = storePath();
  const { council } = await sealed({ path });

  expect((await councilOf([], { path })).publicKey()).toBe(council.publicKey());
  expect(statSync(`${path}.key`).mode & 0o777).toBe(0o600);
});

test('a running task has no export yet', async () => {
  const council = await councilOf([worker('a', 0.8, { execute: never })]);
  await council.submit(task(), { wait: false });

  await expect(council.export('t1')).rejects.toMatchObject({ code: 'not_sealed' });
});
