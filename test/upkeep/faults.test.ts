import { generateKeyPairSync } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Database } from '../../src/stores/sqlite/database.js';
import { SqliteTokenStore } from '../../src/stores/sqlite/token-store.js';
import { sqliteTrailStore } from '../../src/stores/sqlite/trail-store.js';
import { SqliteWorkStore } from '../../src/stores/sqlite/work-store.js';
import { bareEnvironment, bin } from '../support/command.js';
import { councilOf, task, worker } from '../support/council.js';
import { projectWithTask } from './project.js';

const PAGE = 4096;
const STACK = /^ {4}at /m;

async function problemsOf(run) {
  const { exitCode, stdout } = await run('doctor', '--json');
  expect(exitCode).toBe(1);
  return JSON.parse(stdout).findings.flatMap(({ status, message }) => (status === 'problem' ? message : []));
}

test('a missing key stops a run before any agent works, and putting it back mends all', async () => {
  const { cwd, file, run } = await projectWithTask();
  renameSync(file('council.db.key'), join(cwd, 'key'));

  const { exitCode, stderr } = await run('run', 'Second');
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/council.db.key is missing.*Restore it/)]);
  expect([existsSync(file('council.db.key')), existsSync(join(cwd, 'ran'))]).toEqual([false, false]);
  expect(await problemsOf(run)).toEqual([expect.stringContaining('is missing')]);

  renameSync(join(cwd, 'key'), file('council.db.key'));
  const council = await councilOf([worker('a')], { path: file('council.db') });
  await council.submit(task('second'));
  expect(await council.audit()).toMatchObject({ ok: true, seals: 2 });
});

test.each([
  ['is damaged', ''],
  [
    'the stored tasks are sealed with',
    generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }),
  ],
])('a bad key is refused, and left as it is: %s', async (message, text) => {
  const { file } = await projectWithTask();
  writeFileSync(file('council.db.key'), text);
  const council = await councilOf([worker('a')], { path: file('council.db') });

  await expect(council.submit(task('second'))).rejects.toThrow(message);
  expect(await council.list()).toHaveLength(1);
  expect(readFileSync(file('council.db.key'), 'utf8')).toBe(text);
});

test('each damaged store is named, by the command that meets it and by doctor', async () => {
  const { file, run } = await projectWithTask();
  await new SqliteWorkStore(file('work.db')).close();
  await new SqliteTokenStore(file('tokens.db')).close();
  await sqliteTrailStore({ path: file('trails.db') }).close();

  const commands = {
    'trails.db': ['trails', 'log'],
    'work.db': ['status'],
    'council.db': ['tasks'],
    'tokens.db': ['token', 'list'],
  };
  for (const name of Object.keys(commands))
    writeFileSync(file(name), readFileSync(file(name)).fill('x', PAGE));

  const said = Object.keys(commands).map((name) => expect.stringContaining(`${name} is damaged`));
  const results = await Promise.all(Object.values(commands).map((words) => run(...words)));

  expect(results).toMatchObject(said.map((stderr) => ({ exitCode: 2, stderr })));
  expect(results.map(({ stderr }) => stderr).join('\n')).not.toMatch(STACK);
  expect(await problemsOf(run)).toEqual(said);
});

test('damage within a row, which SQLite does not notice, is named too', async () => {
  const { file, run } = await projectWithTask();
  const bytes = readFileSync(file('council.db'));
  bytes.write('xxxx', bytes.lastIndexOf('[{"type":"opened"'));
  writeFileSync(file('council.db'), bytes);

  expect((await run('trace', 'first')).stderr).toContain('council.db is damaged');
  expect(await problemsOf(run)).toEqual([expect.stringContaining('a row of steps is no longer JSON')]);
});

test('a disk with no room is named, by a run and by doctor, and nothing is lost', async () => {
  const { cwd, run } = await projectWithTask();
  const cramped = (...args) =>
    execa('sh', ['-c', 'ulimit -f 8; exec "$@"', 'sh', process.execPath, bin, ...args], {
      ...{ cwd, env: bareEnvironment(), extendEnv: false, reject: false },
    });

  const { exitCode, stderr } = await cramped('run', 'Second');
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('its disk is full')]);
  expect(stderr).not.toMatch(STACK);
  expect(await problemsOf(cramped)).toContainEqual(expect.stringContaining('Make room'));

  expect((await run('verify')).stdout).toContain('a chain of 1 seal');
});

test('a result that finds the disk full is kept until there is room, and is not paid for again', async () => {
  const opening = vi.spyOn(Database.prototype, 'exec');
  onTestFinished(() => opening.mockRestore());

  const execute = vi.fn(() => ({ output: 'x'.repeat(500_000) }));
  const council = await councilOf([worker('a', 0.8, { execute })]);
  const [database] = opening.mock.contexts;
  database.exec('PRAGMA max_page_count = 50');

  await expect(council.submit(task())).rejects.toThrow('its disk is full');
  expect(await council.resume()).toEqual([]);

  database.exec('PRAGMA max_page_count = 5000');
  await expect.poll(async () => (await council.decision('t1')).status, { timeout: 30_000 }).toBe('committed');
  expect(execute).toHaveBeenCalledTimes(1);
});
