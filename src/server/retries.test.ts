import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { temporaryFolder } from '../../test/support/folders.js';
import { ServerStore } from '../stores/sqlite/server-store.js';
import { Retries } from './retries.js';

function retriesAt(path) {
  const store = new ServerStore(path);
  onTestFinished(() => store.close());
  return new Retries(store);
}

test('a request that a crash cut short is not done again, and one that was refused is', async () => {
  const path = join(temporaryFolder(), 'server.db');
  const before = retriesAt(path);
  void before.once('cut short', () => new Promise(() => {}));
  await expect(before.once('refused', () => Promise.reject(new Error('No')))).rejects.toThrow('No');

  const after = retriesAt(path);
  const perform = vi.fn(async () => ({ done: true }));
  await expect(after.once('cut short', perform)).rejects.toMatchObject({ code: 'outcome_unknown' });
  expect(await after.once('refused', perform)).toEqual({ done: true });
  expect(perform).toHaveBeenCalledOnce();
});
