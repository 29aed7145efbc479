import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { openTrails } from '../../src/entries/trails.js';
import { temporaryFolder } from '../support/folders.js';

async function likeliestWith(embedder) {
  const trails = await openTrails({ embedder });
  await trails.register([
    { id: 'a', description: 'Compile source code' },
    { id: 'b', description: 'Tell the weather forecast' },
    { id: 'c', description: 'Transfer money between accounts' },
  ]);

  const { next } = await trails.consult({ task: 'Will I need an umbrella tomorrow?' });
  await trails.close();
  return next[0].id;
}

test('MiniLM, from the hub and then from its folder, finds a capability that shares no word with the task', async () => {
  const cache = temporaryFolder();
  vi.stubEnv('XDG_CACHE_HOME', cache);

  expect(await likeliestWith('lexical')).not.toBe('b');
  expect(await likeliestWith('minilm')).toBe('b');
  expect(await likeliestWith({ folder: join(cache, 'formicary/Xenova/all-MiniLM-L6-v2') })).toBe('b');
});
