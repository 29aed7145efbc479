import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { temporaryFolder } from '../../test/support/folders.js';
import { miniLm } from './minilm.js';
import { downloadModel } from './model-files.js';

test.each([
  [200, 'it is not the file that this release expects'],
  [404, 'the hub answered 404'],
])('a hub that answers %i with other bytes leaves no file in the cache', async (status, cause) => {
  const hub = createServer((_request, response) => response.writeHead(status).end('other bytes'));
  await once(hub.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => hub.close());
  const env = { XDG_CACHE_HOME: temporaryFolder(), HF_ENDPOINT: `http://127.0.0.1:${hub.address().port}` };

  await expect(downloadModel(env)).rejects.toThrow(cause);
  expect(
    readdirSync(env.XDG_CACHE_HOME, { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    ),
  ).toEqual([]);
});

test('a folder without a model is refused with what it needs', () => {
  expect(() => miniLm(temporaryFolder())).toThrow('holds no embedding model. It needs tokenizer.json');
});
