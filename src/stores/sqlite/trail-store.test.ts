import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { checkout } from '../../../test/support/command.js';
import { temporaryFolder } from '../../../test/support/folders.js';
import { openTrails } from '../../entries/trails.js';
import { fixTask, someTrails } from '../../trails/trails.fixture.js';
import { trailStoreContract } from '../memory/trail-store.contract.js';
import { sqliteTrailStore } from './trail-store.js';

const newPath = () => join(temporaryFolder(), 'trails.db');

function inProcess(path, code, before = '') {
  const program = `${before}
    const { openTrails } = await import('./dist/trails.js');
    const trails = await openTrails({ path: ${JSON.stringify(path)} });
    const calls = [{ capability: 'grep', ok: true }];
    ${code}`;
  return execa(process.execPath, ['--input-type=module', '-e', program], { cwd: checkout, reject: false });
}

trailStoreContract(() => sqliteTrailStore({ path: newPath() }));

test('a process that starts from a snapshot gives the same advice as the one that folded', async () => {
  const path = newPath();
  const first = await someTrails({ path }, openTrails);
  await first.learnFixes(40);
  await first.trails.consult({ task: 'any' });
  await first.learnFixes(3);

  const second = await someTrails({ path, now: () => first.clock.now }, openTrails);
  expect(await second.trails.consult({ task: fixTask(1) })).toEqual(
    await first.trails.consult({ task: fixTask(1) }),
  );
});

test('four processes record at once and lose nothing', async () => {
  const path = newPath();
  const writer = (name) =>
    inProcess(
      path,
      `for (let n = 0; n < 50; n++) {
      await trails.record({ id: '${name}' + n, task: 'task ' + n, calls, outcome: 'accepted' });
      await trails.consult({ task: 'task' });
    }`,
    );
  const results = await Promise.all(['a', 'b', 'c', 'd'].map(writer));

  expect(results.map(({ stderr }) => stderr)).toEqual(['', '', '', '']);
  const { edge } = await someTrails({ path, decay: false }, openTrails);
  expect((await edge(null, 'grep')).successes).toBe(200);
});

test.each([0, 7, 40])(
  'kill -9 after %i ms loses no acknowledged event and deposits nothing twice',
  async (delay) => {
    const path = newPath();
    const child = inProcess(
      path,
      `const { writeSync } = await import('node:fs');
    for (let n = 0; ; n++) {
      const chat = trails.conversation({ id: 'chat' + n });
      await chat.prompt({ text: 'task ' + n });
      await chat.returned(calls[0]);
      writeSync(1, '.');
      await chat.verdict('accepted');
    }`,
    );
    await once(child.stdout, 'data');
    setTimeout(() => child.kill('SIGKILL'), delay);
    const acknowledged = (await child).stdout.length;

    const { trails, edge } = await someTrails({ path, decay: false }, openTrails);
    const called = (await trails.log({ limit: 100_000 })).filter(({ calls }) => calls.length === 1);
    for (const { id } of called) await trails.verdict({ taskId: id, outcome: 'accepted' });

    expect([acknowledged, acknowledged + 1]).toContain(called.length);
    expect((await edge(null, 'grep')).successes).toBe(called.length);
  },
);

test('recording and consulting touch no network', async () => {
  const trap = `
    const { createHook } = await import('node:async_hooks');
    const touched = [];
    createHook({ init: (_, type) => /TCP|UDP|TLS|GETADDR|QUERY|HTTP/.test(type) && touched.push(type) }).enable();
    globalThis.fetch = () => touched.push('fetch');`;
  const work = `
    await trails.register([{ id: 'grep', description: 'search' }]);
    await trails.record({ id: 'a', task: 'search', calls, outcome: 'accepted' });
    await trails.consult({ task: 'search' });
    await trails.conversation({ id: 'chat' }).prompt({ text: 'search' });
    await trails.close();
    console.log(touched);`;

  expect((await inProcess(newPath(), work, trap)).stdout).toBe('[]');
});

test('no secret, argument value or forgotten text is in the files', async () => {
  const folder = temporaryFolder();
  const { trails, learn } = await someTrails({ path: join(folder, 'trails.db') }, openTrails);
  const token = `ghp_${'a1B2'.repeat(9)}`;
  const files = () =>
    readdirSync(folder)
      .map((name) => readFileSync(join(folder, name), 'latin1'))
      .join();

  await learn(`rotate ${token} for zanzibar`, [
    { capability: 'grep', ok: true, args: { pattern: 'needle', [token]: 1 } },
  ]);
  expect(files()).toContain('zanzibar');
  expect(files()).not.toMatch(/ghp_|needle/);

  await trails.forget({ taskId: 'run-0' });
  expect(files()).not.toContain('zanzibar');
});
