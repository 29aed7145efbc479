import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { build } from 'tsdown';
import { expect, test } from 'vitest';
import { checkout } from '../../test/support/command.js';
import { temporaryFolder } from '../../test/support/folders.js';

test('the core bundles for a browser and runs with nothing but the language', async () => {
  const outDir = temporaryFolder();
  await build({
    config: false,
    entry: { core: join(checkout, 'dist/trails-core.js') },
    platform: 'browser',
    format: 'iife',
    globalName: 'core',
    deps: { alwaysBundle: () => true },
    dts: false,
    logLevel: 'error',
    outDir,
  });

  const route = await runInNewContext(`${readFileSync(join(outDir, 'core.iife.js'), 'utf8')}
    (async () => {
      const trails = await core.openTrails();
      await trails.register([{ id: 'grep', description: 'Search files' }]);
      for (const id of ['a', 'b', 'c']) {
        await trails.record({ id, task: 'search files', outcome: 'accepted', calls: [{ capability: 'grep', ok: true }] });
      }
      return (await trails.consult({ task: 'search the files' })).route.join();
    })()`);
  expect(route).toBe('grep');
});
