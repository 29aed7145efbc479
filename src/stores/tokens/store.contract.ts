import { describe, expect, it, onTestFinished } from 'vitest';

const ada = { name: 'ada', role: 'operator', createdAt: 1_800_000_000_000 };
const bot = { name: 'bot', role: 'agent', createdAt: 1_800_000_000_001, expiresAt: 1_900_000_000_000 };

/** `newPlace` makes an empty store, and gives a function that opens a connection to it. */
export function tokenStoreContract(name, newPlace) {
  async function twoConnections() {
    const open = await newPlace();
    const stores = [await open(), await open()];
    onTestFinished(async () => void (await Promise.all(stores.map((store) => store.close()))));
    return stores;
  }

  describe(`${name} as a token store`, () => {
    it('finds a token by its hash, from any connection', async () => {
      const [one, other] = await twoConnections();

      expect(await one.add(ada, 'hash-a')).toBe(true);
      expect(await other.find('hash-a')).toEqual(ada);
      expect(await other.find('hash-b')).toBeUndefined();
    });

    it('lists tokens by name, without their hashes', async () => {
      const [store] = await twoConnections();
      await store.add(bot, 'hash-b');
      await store.add(ada, 'hash-a');

      expect(await store.list()).toEqual([ada, bot]);
    });

    it('gives a name to one of two that ask for it at once', async () => {
      const stores = await twoConnections();
      const added = await Promise.all(stores.map((store, index) => store.add(ada, `hash-${index}`)));

      expect(added.toSorted()).toEqual([false, true]);
      expect(await stores[0].find(`hash-${added.indexOf(false)}`)).toBeUndefined();
    });

    it('revokes for every connection at once, and frees the name', async () => {
      const [one, other] = await twoConnections();
      await one.add(ada, 'hash-a');
      await other.find('hash-a');

      expect(await one.revoke('ada')).toBe(true);
      expect(await other.find('hash-a')).toBeUndefined();
      expect(await other.revoke('ada')).toBe(false);
      expect(await other.add(ada, 'hash-c')).toBe(true);
    });
  });
}
