import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { hookCommand, withHooks } from '../../src/hosts/hook-settings.js';
import { HOST_NAMES, hosts } from '../../src/hosts/hosts.js';
import { writeFiles } from '../support/folders.js';
import { temporaryProject } from './project.fixture.js';

const FILE = '.claude/settings.local.json';
const SETTINGS = `{
  // Shared with the team's notifier
  "env": { "API_TOKEN": "\${API_TOKEN}" },
  "hooks": {
    "Stop": [{ "hooks": [{ "type": "command", "command": "notify $CHANNEL" }] }] // theirs
  }
}
`;

const read = ({ root }, file = FILE) => readFileSync(join(root, file), 'utf8');

test('without consent the change is shown, with no secret beside it, and nothing is written', async () => {
  const before = '{\n  "apiKey": "hunter2"\n}';
  const project = temporaryProject({ [FILE]: before });
  const { exitCode, stdout, stderr } = await project.run(['connect', 'claude-code'], { stdin: 'ignore' });

  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/^\+.*hook claude-code/m);
  expect(stdout).not.toContain('hunter2');
  expect(stderr).toContain('--yes');
  expect(read(project)).toBe(before);
});

test('comments, other hooks and variables survive; connecting twice adds nothing; disconnect restores', async () => {
  const project = temporaryProject({ [FILE]: SETTINGS }, { API_TOKEN: 'hunter2' });

  await project.run(['connect', 'claude-code', '--yes']);
  const connected = read(project);
  for (const kept of ['// Shared with', '// theirs', 'notify $CHANNEL', `\${API_TOKEN}`])
    expect(connected).toContain(kept);
  expect(connected).not.toContain('hunter2');

  const again = await project.run(['connect', 'claude-code', '--yes', '--json']);
  expect(JSON.parse(again.stdout)).toEqual({ status: 'unchanged', file: join(project.root, FILE), diff: '' });
  expect(read(project)).toBe(connected);

  await project.run(['disconnect', 'claude-code', '--yes']);
  expect(read(project)).toBe(SETTINGS);
});

test.each(HOST_NAMES)('disconnecting %s leaves no trace of a file that connect made', async (host) => {
  const project = temporaryProject();

  await project.run(['connect', host, '--yes']);
  const { hooks } = JSON.parse(read(project, hosts[host].hookFile.project));
  expect(Object.keys(hooks)).toEqual(Object.keys(hosts[host].events));

  await project.run(['disconnect', host, '--yes']);
  expect(readdirSync(project.root)).toEqual(['formicary.yaml']);
});

test('--user writes through a link, keeps permissions, and bars a second connection', async () => {
  const project = temporaryProject();
  const { HOME } = project.env;
  const [real, link] = [join(HOME, 'dotfiles.json'), join(HOME, '.gemini/settings.json')];
  writeFiles(HOME, { 'dotfiles.json': SETTINGS });
  chmodSync(real, 0o600);
  mkdirSync(join(HOME, '.gemini'));
  symlinkSync(real, link);

  await project.run(['connect', 'gemini', '--user', '--yes']);
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
  expect(readFileSync(real, 'utf8')).toContain('hook gemini');
  expect(statSync(real).mode & 0o777).toBe(0o600);

  const second = await project.run(['connect', 'gemini', '--yes']);
  expect(second).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('already connected') });
  expect(existsSync(join(project.root, '.gemini'))).toBe(false);
});

test.each([
  ['{\n  "model": "small"\n  "env": {}\n}', ':3: this is not JSON'],
  ['{\n  "hooks": []\n}', ':2: hooks must be a JSON object'],
])('settings that cannot be edited safely are refused by line: %j', async (text, cause) => {
  const project = temporaryProject({ [FILE]: text });

  const result = await project.run(['connect', 'claude-code', '--yes']);
  expect(result).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(cause) });
  expect(read(project)).toBe(text);
});

test('the hook of an install that has moved blocks nothing, and doctor says how to mend it', async () => {
  const host = hosts['claude-code'];
  const command = hookCommand(host, [process.execPath, '/moved away/bin.js']);
  const project = temporaryProject({ [FILE]: withHooks('{}', host, command) });

  expect(await execa('sh', ['-c', command], { env: project.env })).toMatchObject({ exitCode: 0, stdout: '' });
  expect((await project.doctor()).said).toMatch(/problem: .* run \/moved away\/bin.js, which is gone/);

  await project.run(['connect', 'claude-code', '--yes']);
  expect((await project.doctor()).exitCode).toBe(0);
});

test('doctor finds hooks that the host’s own settings turn off', async () => {
  const project = temporaryProject({ [FILE]: '{ "disableAllHooks": true }' });
  await project.run(['connect', 'claude-code', '--yes']);

  expect(await project.doctor()).toEqual({
    exitCode: 1,
    said: expect.stringContaining('turns all hooks off'),
  });
});
