import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { honest, projectWith, solution } from '../work/project.js';
import { eventually, startStores } from './stores.js';

const { postgres, newCluster } = await startStores({ etcd: { size: 1 } });

const DRAFT = { 'notes.txt': 'Half of the work.\n' };
const drafting = { 'BL-001': { draft: DRAFT, files: solution('BL-001') } };

async function clusterSettings() {
  const { etcd, postgres, keyFile } = await newCluster();
  const settings = { etcd, postgres: { urlEnv: 'DATABASE_URL' }, signingKey: keyFile, takeOverSeconds: 4 };
  return { settings, env: { DATABASE_URL: postgres.url } };
}

/** Two clones of one project, each with its own data and workspaces, as on two machines. */
async function twoMachines(scripts, { ids = ['BL-001'], work } = {}) {
  const { settings, env } = await clusterSettings();
  const one = projectWith(scripts, { ids, remote: true, env, settings: { cluster: settings, work } });
  return { one, other: one.clone(), query: (sql) => postgres.query(sql, env.DATABASE_URL) };
}

const commitsFor = (machine, id) =>
  machine.git('log', '--format=%s', `--grep=Pulse-Item: ${id}`, 'origin/main').split('\n').filter(Boolean);

test('two watchers share a backlog, do and merge each item once, and keep one record', async () => {
  const ids = ['BL-001', 'BL-003'];
  const { one, other, query } = await twoMachines(
    { ant: honest, bee: honest },
    { ids, work: { autoMerge: true } },
  );

  const held = await one.runUntilHeld('review', 'BL-003', 'work', '--watch', '--max-usd', '9');
  const second = other.start('work', '--watch', '--max-usd', '9');
  const merged = async () =>
    (await query(`SELECT FROM formicary.work_events WHERE json LIKE '%"type":"merged"%'`)).length;

  await second.until(async () => (await merged()) === 1);
  held.letGo();
  await second.until(async () => (await merged()) === 2);
  await Promise.all([held.kill('SIGINT').catch(() => undefined), second.kill('SIGINT')]);

  one.git('fetch');
  expect(
    one
      .attempts()
      .map(({ item }) => item)
      .sort(),
  ).toEqual(ids);
  expect(ids.map((id) => commitsFor(one, id).length)).toEqual([1, 1]);
  expect(await other.json('report')).toEqual(await one.json('report'));
  expect(await one.json('tasks')).toHaveLength(2);
});

test('a change made on one machine is reviewed, added to, revised and merged on another', async () => {
  const steps = [{ files: solution('BL-001') }, { files: { 'NEWS.md': 'add is new.\n' } }];
  const { one, other } = await twoMachines({ ant: { 'BL-001': steps } });
  await one.work();

  expect((await other.json('review', 'BL-001')).diff.map(({ file }) => file)).toEqual(['src/add.js']);
  expect((await other.run('logs', 'BL-001')).stdout).toContain('Did BL-001.');

  one.git('switch', '-q', 'formicary/BL-001');
  one.commit({ 'by-hand.txt': 'Mine.\n' });
  one.git('switch', '-q', 'main');
  await other.json('reply', 'BL-001', 'Add a note.', '--max-usd', '1');

  // The clone with the person's commit joins it to the revision. Deleting a copy of the branch is no verdict.
  await one.status('BL-001');
  other.git('branch', '-D', 'formicary/BL-001');
  expect((await other.run('merge', 'BL-001')).exitCode).toBe(0);

  expect(other.git('ls-tree', '--name-only', 'origin/main')).toMatch(/NEWS\.md[\s\S]*by-hand\.txt/);
  expect(await one.status('BL-001')).toMatchObject({ state: 'merged', spentUsd: 0.2 });
  expect(one.git('ls-remote', 'origin')).not.toMatch(/attempt|heads\/formicary/);
});

test('a machine that dies during a review is taken over, and its attempt is not paid for again', async () => {
  const { one, other } = await twoMachines({ ant: honest, bee: honest });
  const held = await one.runUntilHeld('review', 'BL-001', 'work', '--max-usd', '5');

  expect(await other.status('BL-001')).toMatchObject({ state: 'running', machine: expect.any(String) });
  expect((await other.json('work', '--max-usd', '5')).taken).toEqual([]);

  await held.kill('SIGKILL');
  rmSync(one.cwd, { recursive: true });
  const watcher = other.start('work', '--watch', '--max-usd', '5');
  await watcher.until(() => other.branches().length === 1);
  await watcher.until(async () => (await other.status('BL-001')).state === 'in review');
  await watcher.kill('SIGINT');

  expect((await other.run('merge', 'BL-001')).exitCode).toBe(0);
  expect(other.attempts()).toHaveLength(1);
  expect(commitsFor(other, 'BL-001')).toHaveLength(1);
  expect((await other.run('verify')).exitCode).toBe(0);
});

test('an attempt goes on elsewhere from its edits, and the machine that wakes up stands back', async () => {
  const { one, other, query } = await twoMachines({ ant: drafting });
  const held = await one.runUntilHeld('lead', 'BL-001', 'work', '--max-usd', '5');
  const bundles = () => query('SELECT bundle FROM formicary.work_commits');
  await eventually(() =>
    query(`SELECT FROM formicary.work_events WHERE json LIKE '%"drafted"%'`),
  ).not.toEqual([]);
  expect((await bundles())[0].bundle.includes('git bundle')).toBe(false);

  const frozen = held.ended();
  frozen.kill('SIGSTOP');
  await eventually(async () => (await other.status('BL-001')).state).toBe('queued');

  const taking = other.start('work', '--max-usd', '5');
  await taking.until(() => other.log({ step: 'held' }).length === 2);
  frozen.kill('SIGCONT');
  expect((await frozen).stderr).toContain('has taken BL-001 over');

  held.letGo();
  expect((await taking.ended()).exitCode).toBe(0);
  expect(other.git('show', 'formicary/BL-001:notes.txt')).toBe('Half of the work.');
  expect(other.log({ role: 'lead', step: 'ended' })).toHaveLength(1);
  expect(await one.status('BL-001')).toMatchObject({ state: 'in review', spentUsd: 0.2 });
});

test('a clone that joins a cluster brings its items, and another machine revises and merges them', async () => {
  const { settings, env } = await clusterSettings();
  const steps = [{ files: solution('BL-001') }, { files: { 'NEWS.md': 'add is new.\n' } }];
  const one = projectWith({ ant: { 'BL-001': steps } }, { ids: ['BL-001'], remote: true, env });
  await one.work();

  const before = parse(readFileSync(join(one.cwd, 'formicary.yaml'), 'utf8'));
  writeFileSync(join(one.cwd, 'formicary.yaml'), stringify({ ...before, cluster: settings }));
  one.commit({}, 'Join the cluster');
  one.git('push', '-q');
  expect((await one.run('migrate')).exitCode).toBe(0);

  const other = one.clone();
  expect((await other.json('reply', 'BL-001', 'Add a note.', '--max-usd', '1')).items).toMatchObject([
    { state: 'in review' },
  ]);
  expect((await other.run('merge', 'BL-001')).exitCode).toBe(0);
  expect((await other.run('logs', 'BL-001')).stdout.match(/Did BL-001/g)).toHaveLength(2);
  expect(existsSync(join(other.cwd, 'NEWS.md'))).toBe(true);
});
