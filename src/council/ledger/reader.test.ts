import { DatabaseSync } from '@photostructure/sqlite';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { storePath } from '../../../test/support/council.js';
import { SqliteCouncilStore } from '../../stores/sqlite/council-store.js';
import { keyOf } from './entries.js';
import { isSnapshotTrue, LedgerReader } from './reader.js';
import { Tally } from './tally.js';

const outcome = (number, extra) => ({
  ...{ kind: 'outcome', at: number, agent: 'a', capability: number % 3 ? 'coding' : 'docs', attempt: 1 },
  ...{ taskId: `t${number}`, subtaskId: 'work', quality: number % 5 ? 1 : 0, source: 'verdict' },
  ...{ confidence: (number % 10) / 10, costUsd: 1, endorsed: false, ...extra },
});
const outcomes = (from, to, extra) => Array.from({ length: to - from }, (_, n) => outcome(from + n, extra));
const truth = (number, quality) => outcome(number, { source: 'truth', quality, wasAccepted: number % 5 > 0 });

function ledgerOnDisk() {
  const path = storePath();
  const store = new SqliteCouncilStore(path);
  const database = new DatabaseSync(path);
  onTestFinished(() => store.close().then(() => database.close()));

  const insert = database.prepare('INSERT INTO ledger SELECT NULL, value FROM json_each(?)');
  const reader = (teammates = []) =>
    new LedgerReader(
      store,
      () => 1e6,
      () => teammates,
    );
  return { store, database, reader, add: (entries) => insert.run(JSON.stringify(entries)) };
}

/** The definition: every entry folded in order, each truth in its verdict's place. */
function foldOfAll(entries) {
  const latest = new Map(entries.map((entry) => [keyOf(entry), entry]));
  const tally = new Tally();
  for (const entry of latest.values()) tally.add(entry);
  return tally;
}

test('a new process reads only what came after the snapshot', async () => {
  const { store, reader, add } = ledgerOnDisk();
  add(outcomes(0, 3000));
  await reader().current();
  add(outcomes(3000, 3010));

  const reads = vi.spyOn(store, 'ledgerSince');
  const { attempts } = (await reader().current()).reputation('a', undefined, 0);

  expect(attempts).toBe(3010);
  expect(reads.mock.calls.map(([seq]) => seq)).toEqual([3000]);
});

test('however late truths come, counts are exact and a snapshot changes no figure', async () => {
  const report = fc.record({ number: fc.nat(1999), quality: fc.constantFrom(0, 0.3, 1) });

  await fc.assert(
    fc.asyncProperty(fc.array(report, { minLength: 20, maxLength: 60 }), async (reports) => {
      const { store, database, reader, add } = ledgerOnDisk();
      const truths = [...reports, ...reports.slice(0, 5)].map(({ number, quality }, n) =>
        truth(number, n % 7 ? quality : 0),
      );
      const batches = [outcomes(0, 2000), truths.slice(0, 10), outcomes(2000, 2100), truths.slice(10)];

      const longRunning = reader();
      for (const batch of batches) {
        add(batch);
        await longRunning.current();
      }
      expect(await isSnapshotTrue(store)).toBe(true);

      const figuresOf = async (each) => {
        const ledger = await each.current();
        return { views: ledger.reputations(0), records: ledger.trackRecords(['a'], 'coding', 0) };
      };
      const figures = await figuresOf(longRunning);
      expect(await figuresOf(reader())).toEqual(figures);
      database.exec('DELETE FROM ledger_snapshot');
      expect(await figuresOf(reader())).toEqual(figures);

      const whole = foldOfAll(batches.flat());
      expect(figures.views[0]).toMatchObject({
        attempts: whole.attempts,
        successes: whole.successes,
        score: expect.closeTo(whole.score(0), 9),
        overconfidence: expect.closeTo(whole.overconfidence, 9),
        brier: expect.closeTo(whole.squaredError.value, 3),
      });
    }),
    { numRuns: 5 },
  );
});

test("teammates' outcomes count once, and stay out of the snapshot", async () => {
  const { store, reader, add } = ledgerOnDisk();
  const attemptsFor = async (each) => (await each.current()).reputation('a', undefined, 0).attempts;
  add(outcomes(0, 1500));

  const joined = reader([outcome(1), ...outcomes(5000, 5600)]);
  expect(await attemptsFor(joined)).toBe(2100);

  add([truth(1499, 0), ...outcomes(1500, 2500)]);
  expect([await attemptsFor(joined), await attemptsFor(reader())]).toEqual([3100, 2500]);
  expect(await isSnapshotTrue(store)).toBe(true);
});

test('a rest outlasts a snapshot', async () => {
  const { reader, add } = ledgerOnDisk();
  add([outcome(0, { kind: 'fault', agent: 'b', fault: { resetsAt: 9e6 } }), ...outcomes(0, 1000)]);
  await reader().current();

  expect((await reader().current()).reputation('b', undefined, 0).restsUntil).toBe(9e6);
});

test('a damaged snapshot is made again, and a forged one is found out', async () => {
  const { store, database, reader, add } = ledgerOnDisk();
  add(outcomes(0, 1000));
  const before = (await reader().current()).reputations(0);

  database.exec('UPDATE ledger_snapshot SET text = substr(text, 1, 999)');
  expect((await reader().current()).reputations(0)).toEqual(before);

  database.exec(
    `UPDATE ledger_snapshot SET text = json_set(text, '$.ledger.tracks[0].settled.successes', 500)`,
  );
  expect(await isSnapshotTrue(store)).toBe(false);
});
