import { expect, onTestFinished, test } from 'vitest';

const entry = (text, rest = {}) => ({ stream: 's', at: 1, fact: { type: 'text', text }, ...rest });

/** What every `TrailStore` must do. */
export function trailStoreContract(create) {
  async function open() {
    const store = await create();
    onTestFinished(() => store.close());
    const texts = async (selection = {}) =>
      (await store.read({ stream: 's', ...selection })).map(({ fact }) => fact.text);
    return { store, texts };
  }

  test('entries are read in order, by stream and by condition', async () => {
    const { store, texts } = await open();
    await store.write({
      append: [entry('a', { task: 't' }), entry('x', { stream: 'other' }), entry('b', { user: 'u', at: 5 })],
    });
    const [first] = await store.read({ stream: 's' });

    expect(await texts()).toEqual(['a', 'b']);
    expect(await texts({ afterSeq: first.seq })).toEqual(['b']);
    expect([await texts({ task: 't' }), await texts({ user: 'u' }), await texts({ before: 5 })]).toEqual([
      ['a'],
      ['b'],
      ['a'],
    ]);
    expect(await store.streams('ot')).toEqual(['other']);
  });

  test('a repeated key is skipped until its entry is erased, and a seq is never reused', async () => {
    const { store, texts } = await open();
    expect(await store.write({ append: [entry('a', { key: 'k' }), entry('b', { key: 'k' })] })).toMatchObject(
      { added: 1 },
    );
    const [{ seq }] = await store.read({ stream: 's' });

    expect(await store.write({ erase: [{ stream: 's' }], append: [entry('c', { key: 'k' })] })).toMatchObject(
      { erased: 1 },
    );
    expect(await texts({ afterSeq: seq })).toEqual(['c']);
  });

  test('a write that expected another end changes nothing', async () => {
    const { store, texts } = await open();
    const change = (text) => ({
      expect: { stream: 's', seq: 0 },
      erase: [{ stream: 's' }],
      append: [entry(text)],
    });
    await store.write(change('a'));

    expect(await store.write(change('b'))).toEqual({ kind: 'conflict' });
    expect(await texts()).toEqual(['a']);
  });

  test('no snapshot outlives an entry that it was made from', async () => {
    const { store } = await open();
    await store.write({ append: [entry('a')] });
    const snapshot = {
      stream: 's',
      seq: (await store.read({ stream: 's' }))[0].seq,
      state: new Map([[1, 2]]),
    };
    await store.saveSnapshot(snapshot);
    expect([snapshot, undefined]).toContainEqual(await store.loadSnapshot('s'));

    await store.write({ erase: [{ stream: 's' }] });
    await store.saveSnapshot(snapshot);
    expect(await store.loadSnapshot('s')).toBeUndefined();
  });
}
