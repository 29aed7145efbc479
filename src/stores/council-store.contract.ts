import { expect, test } from 'vitest';
import { sealer, sealHash } from '../council/evidence/seal.js';

const event = (detail) => ({ type: 'ignored', method: 'bid', detail, at: 1 });

function write(store, id, expectedSeq, details, archive) {
  const events = details.map(event);
  return store.append({
    summary: {
      id,
      kind: 'task',
      title: `Title of ${id}`,
      status: archive?.status ?? 'running',
      openedAt: 1,
      updatedAt: 2,
    },
    expectedSeq,
    events,
    archive: archive && { entries: archive.entries ?? [], seal: sealer(id, events, store.signingKey()) },
  });
}

const committed = { status: 'committed' };
const eventually = (read) => expect.poll(read, { timeout: 30_000 });

/**
 * What every council store does. `newPlace` makes an empty store, and returns a function that opens it as
 * one more process would; it closes those when the test ends.
 */
export function councilStoreContract(newPlace) {
  const openOne = async () => (await newPlace())();
  const openTwo = async () => {
    const open = await newPlace();
    return [await open(), await open()];
  };

  test('events come back in order, from any place, whatever text they hold', async () => {
    const store = await openOne();
    const id = "a/b' %_ 世界";
    await write(store, id, 0, ['one', 'two \u0000 \ud800']);
    await write(store, id, 2, ['three']);
    await write(store, 'a', 0, ['other']);

    expect(await store.readSince(id, 1)).toEqual([event('two \u0000 \ud800'), event('three')]);
    expect(await store.readSince(id, 3)).toEqual([]);
    expect(await store.readSince('a', 0)).toEqual([event('other')]);
    expect(await store.readSince('missing', 0)).toEqual([]);
  });

  test('of two writers at one place, one wins, and nothing of the other is stored', async () => {
    const stores = await openTwo();
    const entries = [{ kind: 'dissent' }];

    const won = await Promise.all(
      stores.map((store, index) => write(store, 't', 0, [`${index}`], { ...committed, entries })),
    );

    expect(won.toSorted()).toEqual([false, true]);
    expect(await stores[0].readSince('t', 0)).toEqual([event(`${won.indexOf(true)}`)]);
    expect(await stores[0].ledgerSince(0)).toEqual(entries);
    expect(await stores[0].sealsSince(0, 10)).toHaveLength(1);
  });

  test('an archived deliberation can be opened again, and its seals join one chain', async () => {
    const [one, two] = await openTwo();
    await write(one, 'a', 0, ['1'], { status: 'escalated', entries: [{ n: 1 }, { n: 2 }] });
    await write(two, 'b', 0, ['1'], committed);
    await write(two, 'a', 1, ['2']);
    await write(two, 'a', 2, ['3'], { ...committed, entries: [{ n: 3 }] });

    const seals = await one.sealsSince(0, 10);

    expect(seals.map(({ index, taskId }) => `${index}${taskId}`)).toEqual(['1a', '2b', '3a']);
    expect(seals.map(({ previous }) => previous)).toEqual([null, sealHash(seals[0]), sealHash(seals[1])]);
    expect(await one.sealsSince(1, 1)).toEqual([seals[1]]);
    expect(await one.latestSeal('a')).toEqual(seals[2]);
    expect(await one.ledgerSince(1)).toEqual([{ n: 2 }, { n: 3 }]);
    expect(await one.readSince('a', 0)).toEqual(['1', '2', '3'].map(event));
    expect(one.signingKey().equals(two.signingKey())).toBe(true);
  });

  test('the ledger is read in pages and by task, and tasks by id', async () => {
    const [one, two] = await openTwo();
    const odd = 'a\\"b 世界';
    const entries = [{ taskId: odd, text: '\u0000 "taskId":"b"' }, { taskId: 'b' }, { taskId: odd }];
    expect(await two.ledgerEnd()).toBe(0);
    await write(one, odd, 0, ['1'], { ...committed, entries });
    await write(one, 'b', 0, ['1']);

    expect(await two.ledgerEnd()).toBe(3);
    expect(await two.ledgerSince(1, 1)).toEqual([entries[1]]);
    expect(await two.ledgerOf([odd, 'missing', odd])).toEqual([
      { seq: 1, entry: entries[0] },
      { seq: 3, entry: entries[2] },
    ]);
    expect(await two.summariesOf([odd, 'missing'])).toMatchObject([{ id: odd, status: 'committed' }]);
  });

  test("the ledger's latest snapshot is there for every process", async () => {
    const [one, two] = await openTwo();
    expect(await two.ledgerSnapshot()).toBeUndefined();

    for (const snapshot of ['first', 'second']) await one.saveLedgerSnapshot(snapshot);
    expect(await two.ledgerSnapshot()).toBe('second');
  });

  test('a running deliberation is claimed only once its owner has gone, and an archived one never', async () => {
    const [owner, other] = await openTwo();
    await write(owner, 'running', 0, ['1']);
    await write(owner, 'done', 0, ['1'], committed);

    expect([await owner.claim('running'), await other.claim('running')]).toEqual([true, false]);
    await owner.close();

    await eventually(() => other.claim('running')).toBe(true);
    expect([await other.claim('done'), await other.claim('missing')]).toEqual([false, false]);
  });

  test('an owner hears of what another process appended', async () => {
    const [owner, other] = await openTwo();
    await write(owner, 't', 0, ['1']);
    await write(other, 't', 1, ['2']);

    await eventually(() => owner.changedElsewhere()).toContain('t');
    expect(await write(owner, 't', 1, ['stale'])).toBe(false);
  });

  test('lists are newest first, by status and in pages', async () => {
    const store = await openOne();
    await write(store, 'a', 0, ['1'], committed);
    await write(store, 'b', 0, ['1']);
    await write(store, 'c', 0, ['1'], committed);
    const ids = async (query) => (await store.list(query)).map(({ id }) => id);

    await eventually(() => ids({})).toEqual(['c', 'b', 'a']);
    const [newest] = await store.list({ limit: 1 });

    expect(newest).toMatchObject({
      id: 'c',
      kind: 'task',
      title: 'Title of c',
      status: 'committed',
      openedAt: 1,
      updatedAt: 2,
    });
    expect(await ids({ status: 'running' })).toEqual(['b']);
    expect(await ids({ status: 'committed', before: newest.number })).toEqual(['a']);
  });

  test('the feed holds every event once, and goes on from any position', async () => {
    const [one, two] = await openTwo();
    const start = await one.feedEnd();
    await write(one, 'a', 0, ['1', '2']);
    await write(two, 'b', 0, ['3'], committed);
    await write(one, 'a', 2, ['4'], committed);
    const details = async (position) => (await two.feedSince(position, 10)).map((item) => item.event.detail);

    await eventually(async () => (await details(start)).toSorted()).toEqual(['1', '2', '3', '4']);
    const [first] = await two.feedSince(start, 1);

    expect(first).toMatchObject({ taskId: 'a', event: event('1') });
    expect(await details(first.position)).toEqual((await details(start)).slice(1));
    expect(await details(await two.feedEnd())).toEqual([]);
  });
}
