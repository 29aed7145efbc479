import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { connectCluster } from '../../src/stores/cluster/cluster.js';
import { never, task, worker } from '../support/council.js';
import { temporaryFolder } from '../support/folders.js';
import { newNetwork } from './network.js';
import { councilOn, eventually, newGate, openStore, startStores } from './stores.js';

const { etcd, postgres, newCluster } = await startStores({ etcd: { size: 1 } });

function appendOf(id, expectedSeq, extra = {}) {
  const summary = { id, kind: 'task', title: id, status: 'running', openedAt: 1, updatedAt: 1 };
  return { summary, expectedSeq, events: [{ type: 'ignored', method: 'bid', detail: id, at: 1 }], ...extra };
}

/** The same cluster, with etcd behind a network that can be cut. */
async function behindNetwork(cluster) {
  const network = newNetwork();
  onTestFinished(() => network.close());
  return {
    network,
    far: { ...cluster, leaseSeconds: 2, etcd: { endpoints: [await network.reach(etcd.endpoints[0])] } },
  };
}

async function lookInside(cluster) {
  const inside = await connectCluster(cluster);
  onTestFinished(() => inside.close());

  const keys = async (folder) => (await inside.etcd.getAll(`${inside.prefix}${folder}/`)).length;
  const at = (revision) =>
    inside.etcd.call((client) => client.getAll().prefix(inside.prefix).revision(revision).strings());
  return { ...inside, keys, at };
}

describe('ownership', () => {
  test('once another has taken over, the former owner is refused, even at the right place', async () => {
    const cluster = await newCluster();
    const { network, far } = await behindNetwork(cluster);
    const [stale, heir] = [await openStore(far), await openStore(cluster)];
    await stale.append(appendOf('t', 0));
    expect(await heir.claimable()).toEqual([]);

    network.cut();
    await eventually(() => heir.claimable()).toEqual(['t']);
    expect(await heir.claim('t')).toBe(true);
    network.heal();

    expect(await stale.append(appendOf('t', 1, { asOwner: true }))).toBe(false);
    expect(await stale.claim('t')).toBe(false);
    expect(await heir.append(appendOf('t', 1, { asOwner: true }))).toBe(true);
  });

  test("a former owner's result is dropped, and the heir works under the same key", async () => {
    const cluster = await newCluster();
    const { network, far } = await behindNetwork(cluster);
    const gates = { stale: newGate(), heir: newGate() };
    const keys = [];
    const working = (name) =>
      worker('ada', 0.8, {
        execute: async ({ idempotencyKey }) => {
          keys.push(idempotencyKey);
          await gates[name].opened;
          return { output: name };
        },
      });
    const [stale, heir] = [
      await councilOn(far, [working('stale')]),
      await councilOn(cluster, [working('heir')]),
    ];

    const decision = stale.submit(task());
    await eventually(() => keys).toHaveLength(1);
    network.cut();
    const joined = heir.submit(task());
    await eventually(() => keys).toHaveLength(2);

    network.heal();
    gates.stale.open();
    await eventually(() => stale.running()).toEqual([]);
    gates.heir.open();

    expect((await decision).subtasks[0].output).toBe('heir');
    expect(await joined).toEqual(await decision);
    expect(keys).toEqual([keys[0], keys[0]]);
  });

  test('a cancellation at one process aborts the agent at another', async () => {
    const cluster = await newCluster();
    const signals = [];
    const agents = [worker('ada', 0.8, { execute: ({ signal }) => signals.push(signal) && never() })];
    const [owner, other] = [await councilOn(cluster, agents), await councilOn(cluster, agents)];

    await owner.submit(task(), { wait: false });
    await eventually(() => signals).toHaveLength(1);

    expect((await other.cancel('t1')).status).toBe('cancelled');
    await eventually(() => signals[0].aborted).toBe(true);
  });
});

test('an append whose answer is lost is stored once, and reported as stored', async () => {
  const cluster = await newCluster();
  const { network, far } = await behindNetwork(cluster);
  const [writer, reader] = [await openStore(far), await openStore(cluster)];
  await writer.append(appendOf('t', 0));
  await writer.readSince('t', 0);

  network.cut(({ direction }) => direction === 'back');
  const appended = writer.append(appendOf('t', 1));
  await eventually(() => reader.readSince('t', 0)).toHaveLength(2);
  await sleep(1500);
  network.heal();

  expect(await appended).toBe(true);
  expect(await reader.readSince('t', 0)).toHaveLength(2);
});

test('a large output never enters etcd, and a commit names the revision that held it', async () => {
  const cluster = await newCluster();
  const output = 'large '.repeat(500_000);
  const council = await councilOn({ ...cluster, compact: false }, [
    worker('ada', 0.8, { execute: () => ({ output }) }),
  ]);

  await council.submit(task());
  const { raft } = (await council.trace('t1')).find(({ type }) => type === 'committed');
  const { at } = await lookInside(cluster);
  const [before, then] = [await at(raft.revision - 1), await at(raft.revision)];

  expect(JSON.stringify(before)).not.toContain('committed');
  expect(JSON.stringify(then)).toContain('committed');
  expect(JSON.stringify(then).length).toBeLessThan(20_000);
  expect((await council.decision('t1')).subtasks[0].output).toBe(output);
  expect(await council.verify('t1')).toMatchObject({ ok: true });
  expect(await postgres.query('SELECT id FROM formicary.parcels', cluster.postgres.url)).toEqual([]);
});

test('finished tasks leave etcd, which is compacted, and their ids stay taken', async () => {
  const cluster = await newCluster();
  const council = await councilOn(cluster, [worker('ada')]);
  const { keys, at, live } = await lookInside(cluster);

  await Promise.all(Array.from({ length: 300 }, (_, index) => council.submit(task(`t${index}`))));
  const trace = await council.trace('t1');
  const { raft } = trace.find(({ type }) => type === 'committed');

  await eventually(async () => [await keys('heads'), await keys('log')]).toEqual([0, 0]);
  await eventually(() => at(raft.revision - 1).catch(String)).toContain('compacted');

  // A process that asked the archive before the task was opened, and was frozen until now.
  expect(await live.swap('t1', { copied: 0 }, { seq: 1 })).toBeUndefined();

  await council.submit(task('t1'));
  expect(await council.trace('t1')).toEqual(trace);
  await council.reportOutcome({ taskId: 't1', quality: 0 });
  expect(await council.audit()).toMatchObject({ ok: true, seals: 301 });
});

test('what commits while PostgreSQL is down is archived once, though its writer has gone', async () => {
  const cluster = await newCluster();
  const writer = await openStore(cluster);
  const ids = Array.from({ length: 1200 }, (_, index) => `t${index}`);
  await Promise.all(ids.map((id) => writer.append(appendOf(id, 0))));

  await postgres.stop();
  const ending = (id) => {
    const append = appendOf(id, 1, { archive: { entries: [{ taskId: id }] } });
    return writer.append({ ...append, summary: { ...append.summary, status: 'committed' } });
  };
  const stored = await Promise.all(ids.map(ending)).finally(() =>
    writer.close().then(() => postgres.start()),
  );

  const readers = await Promise.all([openStore(cluster), openStore(cluster)]);
  const ledger = await readers[0].ledgerSince(0);

  expect(stored).not.toContain(false);
  expect(ledger.map(({ taskId }) => taskId).sort()).toEqual(ids.toSorted());
  expect(await readers[1].sealsSince(0, 5000)).toHaveLength(ids.length);
});

test('a process with another signing key, or none, is refused by name', async () => {
  const [cluster, other] = [await newCluster(), await newCluster()];
  await Promise.all([openStore(cluster), openStore(other)]);

  await expect(openStore({ ...cluster, keyFile: other.keyFile })).rejects.toThrow(
    /signs with key \w+, .* holds key/,
  );
  await expect(openStore({ ...cluster, keyFile: `${temporaryFolder()}/key` })).rejects.toThrow(
    /does not exist/,
  );
});

test('a newer format is refused by name', async () => {
  const cluster = await newCluster();
  await openStore(cluster);
  await postgres.query('UPDATE formicary.formats SET version = 99', cluster.postgres.url);

  await expect(openStore(cluster)).rejects.toThrow(/council store .* has format 99/);
});
