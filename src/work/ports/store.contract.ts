import { expect, onTestFinished, test } from 'vitest';

const said = (text) => ({ kind: 'step', at: 1, text });
const paused = (why) => ({ type: 'paused', at: 1, why });

/** `newPlace` resolves to a function that opens one more store on the same, empty data. */
export function workStoreContract(newPlace) {
  async function twoStores() {
    const open = await newPlace();
    const stores = [await open(), await open()];
    onTestFinished(() => Promise.all(stores.map((store) => store.close())));
    return stores;
  }

  test('of the writers that expect one length, exactly one wins, and stores all its events', async () => {
    const [one, other] = await twoStores();
    const writes = [one, other, one, other].map((store, n) =>
      store.append('A', 0, [paused(`${n}`), paused(`${n}`)]),
    );
    const wins = await Promise.all(writes);

    expect(wins.filter(Boolean)).toHaveLength(1);
    expect(await other.history('A')).toEqual(Array(2).fill(paused(`${wins.indexOf(true)}`)));
    expect([await one.append('A', 1, [paused('')]), await one.append('A', 3, [paused('')])]).toEqual([
      false,
      false,
    ]);
  });

  test("all items' events are read in order from any position, with their text as it was", async () => {
    const [one, other] = await twoStores();
    const [id, text] = ['Bé "1"', 'a\0b \\ \ud800 {"x"}'];
    await one.append('A', 0, [paused('first')]);
    await other.append(id, 0, [paused(text)]);
    await one.append('A', 1, [paused('last')]);

    const [{ position }] = await other.readSince(0);
    expect(await other.readSince(position)).toMatchObject([
      { id, event: paused(text) },
      { id: 'A', event: paused('last') },
    ]);
  });

  test('a transcript is read on from a position, or from its last entries', async () => {
    const [one, other] = await twoStores();
    await Promise.all(['a', 'b', 'c', 'd'].map((text) => one.transcribe('A', said(text))));
    await one.transcribe('B', said('of another'));
    const texts = async (...range) =>
      (await other.transcript('A', ...range)).map(({ text }) => text).join('');

    const [{ position }] = await other.transcript('A', 0, 1);
    expect([await texts(position, 2), await texts(-3, 2), await texts(-9, 9)]).toEqual(['bc', 'bc', 'abcd']);
    expect([await other.latestEntry('A'), await other.latestEntry('C')]).toMatchObject([
      said('d'),
      undefined,
    ]);
  });
}
