import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, it, onTestFinished, vi } from 'vitest';
import { DAY_MS } from '../../src/base/time.js';
import { createClient } from '../../src/entries/client.js';
import { issueOwnerToken, issueToken } from '../../src/server/tokens.js';
import { SqliteTokenStore } from '../../src/stores/sqlite/token-store.js';
import { tokenStoreContract } from '../../src/stores/tokens/store.contract.js';
import { temporaryFolder } from '../support/folders.js';
import { collect, risky, served } from './served.js';

tokenStoreContract('SQLite', () => {
  const path = join(temporaryFolder(), 'tokens.db');
  return () => new SqliteTokenStore(path);
});

afterEach(() => vi.useRealTimers());

const daysLater = (days) => vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + days * DAY_MS });

function storeAt(path) {
  const store = new SqliteTokenStore(path);
  onTestFinished(() => store.close());
  return store;
}

it('refuses an expired token by name, and tells its open stream nothing more', async () => {
  const { url, services, operator } = await served();
  const { secret } = await issueToken(services.backend.tokens, { name: 'guest', role: 'viewer', days: 1 });
  const guest = createClient({ url, token: secret });

  const seen = [];
  let stream;
  await new Promise((onStatus) => {
    stream = collect(guest.events({ onStatus }), (item) => void seen.push(item)).catch((error) => error);
  });
  daysLater(1);
  await operator.submit(risky('secret'));

  expect(await stream).toMatchObject({ status: 401, message: expect.stringContaining('guest has expired') });
  expect(seen).toEqual([]);
});

it('frees the name of an expired token, and locks nobody out once all have expired', async () => {
  const store = storeAt(join(temporaryFolder(), 'tokens.db'));
  const ci = { name: 'ci', role: 'agent', days: 2 };
  await issueToken(store, ci);

  await expect(issueToken(store, ci)).rejects.toMatchObject({ code: 'token_exists' });
  expect(await issueOwnerToken(store, false)).toBeUndefined();

  daysLater(3);
  expect(await issueOwnerToken(store, false)).toMatchObject({ name: 'owner' });
  expect((await issueToken(store, ci)).expiresAt).toBe(Date.now() + 2 * DAY_MS);
});

it('keeps the tokens of the first format, which never expire, beside new ones that do', async () => {
  const path = join(temporaryFolder(), 'tokens.db');
  copyFileSync(new URL('../releases/fixtures/0.1.0/tokens.db', import.meta.url), path);

  const store = storeAt(path);
  const { expiresAt } = await issueToken(store, { name: 'guest', role: 'viewer', days: 1 });

  expect(await store.list()).toStrictEqual([
    { name: 'ci', role: 'agent', createdAt: expect.any(Number) },
    { name: 'guest', role: 'viewer', createdAt: expect.any(Number), expiresAt },
  ]);
});
