import { mkdirSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { temporaryFolder, writeFiles } from '../../test/support/folders.js';
import { openTrails } from '../entries/trails.js';
import { ensureDataDir, locateProject } from './locate.js';

function repository(parent) {
  const folder = join(parent, 'app');
  const git = (...args) => execaSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args]);
  git('init', folder);
  git('-C', folder, 'commit', '--allow-empty', '-m', 'Start');
  return { folder, git: (...args) => git('-C', folder, ...args).stdout };
}

test('two worktrees of one repository share their data', () => {
  const parent = temporaryFolder();
  const { folder, git } = repository(parent);
  git('worktree', 'add', join(parent, 'feature'));

  expect(locateProject(join(parent, 'feature'), {})).toMatchObject({
    root: join(parent, 'feature'),
    dataDir: join(folder, '.formicary'),
  });
});

test('two projects with one folder name share nothing', () => {
  const [one, two] = [repository(temporaryFolder()), repository(temporaryFolder())];

  expect(locateProject(one.folder, {}).dataDir).not.toBe(locateProject(two.folder, {}).dataDir);
});

test('the settings file is found from a subfolder, and FORMICARY_DIR moves the data', () => {
  const root = temporaryFolder({ 'formicary.yaml': '', 'a/b/file': '' });

  expect(locateProject(join(root, 'a/b'), { FORMICARY_DIR: '/data' })).toEqual({
    root,
    settingsFile: join(root, 'formicary.yaml'),
    dataDir: '/data',
  });
});

test('git does not see the data folder', () => {
  const { folder, git } = repository(temporaryFolder());
  ensureDataDir(locateProject(folder, {}));

  expect(git('status', '--porcelain', '--ignored')).toBe('!! .formicary/');
});

test.each([
  ['by hand', (folder) => mkdirSync(join(folder, '.formicary'), { mode: 0o755 })],
  ['with other rules', (folder) => writeFiles(folder, { '.formicary/.gitignore': '*\r\n!*.key' })],
])('a data folder that was made %s becomes private and ignored', (_, make) => {
  const { folder, git } = repository(temporaryFolder());
  make(folder);

  writeFiles(ensureDataDir(locateProject(folder, {})), { 'council.db.key': 'made-up' });
  writeFiles(folder, { 'mine.txt': '' });

  expect(git('status', '--porcelain')).toBe('?? mine.txt');
  expect(statSync(join(folder, '.formicary')).mode & 0o777).toBe(0o700);
});

test('a data folder that a library call makes is private and ignored from the start', async () => {
  const { folder, git } = repository(temporaryFolder());

  await (await openTrails({ path: join(folder, '.formicary/trails.db') })).close();

  expect(git('status', '--porcelain')).toBe('');
  expect(statSync(join(folder, '.formicary')).mode & 0o777).toBe(0o700);
});

test('data that is kept in the project itself does not hide the project from git', () => {
  const { folder } = repository(temporaryFolder());

  ensureDataDir(locateProject(folder, { FORMICARY_DIR: folder }));

  expect(readdirSync(folder)).toEqual(['.git']);
});
