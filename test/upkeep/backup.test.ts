import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { backUp } from '../../src/app/upkeep/backup.js';
import { SqliteWorkStore } from '../../src/stores/sqlite/work-store.js';
import { locateProject } from '../../src/system/locate.js';
import { councilOf, task, worker } from '../support/council.js';
import { temporaryFolder } from '../support/folders.js';
import { projectWithTask } from './project.js';

test('a backup taken amid work is private, of one moment, and restores by a copy', async () => {
  const { file, run } = await projectWithTask();
  const folder = join(temporaryFolder(), 'backups', 'monday');
  const council = await councilOf([worker('a')], { path: file('council.db') });
  const work = new SqliteWorkStore(file('work.db'));
  onTestFinished(() => work.close());

  // Each round is noted in one store before its task is opened in the other.
  let isBusy = true;
  const backup = run('backup', folder).finally(() => (isBusy = false));
  for (let round = 0; isBusy; round++) {
    await work.append('item', round, [{ type: 'requeued', at: round }]);
    await council.submit(task(`t${round}`));
    await nextTurn();
  }
  await council.close();

  expect(await backup).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('signing key') });
  const modes = ['.', ...readdirSync(folder)].map((name) => [
    name,
    statSync(join(folder, name)).mode & 0o777,
  ]);
  expect(Object.fromEntries(modes)).toEqual({
    ...{ '.': 0o700, '.gitignore': 0o600 },
    ...{ 'council.db': 0o600, 'council.db.key': 0o600, 'work.db': 0o600 },
  });

  rmSync(file(''), { recursive: true });
  cpSync(folder, file(''), { recursive: true });
  const restored = await councilOf([worker('a')], { path: file('council.db'), resume: false });
  const restoredWork = new SqliteWorkStore(file('work.db'));
  onTestFinished(() => restoredWork.close());

  const tasks = (await restored.list()).length - 1;
  expect(tasks).toBeGreaterThan(0);
  expect([tasks, tasks + 1]).toContain((await restoredWork.history('item')).length);

  await restored.resume();
  await restored.submit(task('after'));
  expect(await restored.list({ status: 'running' })).toEqual([]);
  expect(await restored.audit()).toMatchObject({ ok: true, seals: tasks + 2 });
});

test.each([
  ['is missing', (file) => rmSync(file('council.db.key'))],
  [
    'is damaged',
    (file) => writeFileSync(file('council.db'), readFileSync(file('council.db')).fill('x', 4096)),
  ],
])('no backup is made of data that %s', async (message, spoil) => {
  const { cwd, file } = await projectWithTask();
  const parent = temporaryFolder();
  spoil(file);

  await expect(backUp(locateProject(cwd, {}), join(parent, 'new'))).rejects.toThrow(message);
  expect(readdirSync(parent)).toEqual([]);
});

test('a backup overwrites nothing', async () => {
  const { cwd } = await projectWithTask();
  const folder = temporaryFolder({ 'notes.txt': 'mine' });

  await expect(backUp(locateProject(cwd, {}), folder)).rejects.toThrow('exists already');
  expect(existsSync(join(folder, 'council.db'))).toBe(false);
});
