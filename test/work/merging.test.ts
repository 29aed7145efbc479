import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/folders.js';
import { honest, projectWith, solution } from './project.js';

const ids = ['BL-001'];
const two = ['BL-001', 'BL-003'];

test('a sentence becomes a merged change in three commands, where there was no backlog', async () => {
  const coder = { 'TASK-001': { files: { 'src/sum.js': 'module.exports = 3;\n' }, says: 'Added it.' } };
  const project = projectWith(
    { coder, judge: {} },
    { ids: [], remote: true, settings: { work: { test: 'true' } } },
  );
  const { cwd, git, run, origin } = project;
  rmSync(join(cwd, '_devprocess'), { recursive: true });
  project.commit({});
  git('push', '-q');

  expect((await run('work', '--task', 'Add a sum', '--max-usd', '1')).exitCode).toBe(0);
  expect((await project.json('work', '--task', 'Add a sum', '--max-usd', '1')).items).toMatchObject([
    { id: 'TASK-001', spentUsd: 0.6 },
  ]);
  expect((await run('review', 'TASK-001')).stdout).toMatch(
    /Added it.*\+module.exports = 3.*tests \(true\) passed on.*judge approves.*\$0.60/s,
  );
  expect((await run('merge', 'TASK-001')).exitCode).toBe(0);

  expect(git('-C', origin, 'rev-parse', 'main')).toBe(git('rev-parse', 'formicary/TASK-001'));
  expect(readFileSync(join(cwd, 'src/sum.js'), 'utf8')).toContain('3');
  expect(await project.status('TASK-001')).toMatchObject({
    title: 'Add a sum',
    state: 'merged',
    spentUsd: 0.6,
  });
  expect(await project.qualities()).toEqual([1]);
});

test('each item is checked on top of those before it, and one that fails there goes back with the reason', async () => {
  const breaking = { files: { ...solution('BL-003'), 'src/add.js.off': '' } };
  const coder = { ...honest, 'BL-003': [breaking, { shell: 'rm src/add.js.off' }] };
  const settings = {
    work: { test: 'node test/{item}.js && ! { test -e src/add.js.off && node test/BL-001.js; }' },
  };
  const { git, run, json, work, attempts } = projectWith({ coder }, { ids: two, settings });
  await json('work', '--max-items', '2');

  const merged = await run('merge', 'BL-001', 'BL-003');
  expect(merged).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/BL-001 is merged.*BL-003 is not merged/s),
  });
  expect(git('rev-parse', 'main')).toBe(git('rev-parse', 'formicary/BL-001'));

  expect(await work()).toMatchObject({ id: 'BL-003', state: 'in review' });
  expect(attempts().at(-1).prompt).toContain('On top of main, tests');
  expect((await run('merge', 'BL-003', 'BL-001')).exitCode).toBe(0);
  expect(git('rev-parse', 'main')).toBe(git('rev-parse', 'formicary/BL-003'));
});

test("a merge never goes over a person's uncommitted edits", async () => {
  const { cwd, git, run, work } = projectWith({ honest }, { ids });
  await work();
  git('config', 'merge.autoStash', 'true');
  writeFiles(cwd, { 'src/add.js': 'mine', 'notes.txt': 'mine too' });

  expect(await run('merge', 'BL-001')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('src/add.js'),
  });
  expect(readFileSync(join(cwd, 'src/add.js'), 'utf8')).toBe('mine');

  git('checkout', '--', 'src/add.js');
  expect((await run('merge', 'BL-001')).exitCode).toBe(0);
  expect(git('status', '--porcelain')).toBe('?? notes.txt');
});

test('when main moves, an agent is paid only for a merge conflict, and must resolve it', async () => {
  const resolved = { 'src/add.js': '// From main.\nmodule.exports = (a, b) => a + b;\n' };
  const coder = {
    ...honest,
    'BL-001': [honest['BL-001'], { files: { 'other.md': '' } }, { files: resolved }],
  };
  const project = projectWith({ coder }, { ids: two, remote: true });
  const { git, run, json, attempts } = project;
  await json('work', '--max-items', '2');
  const delivered = git('rev-parse', 'formicary/BL-001');

  const mate = project.clone();
  const moved = mate.commit({ 'src/add.js': '// From main.\nmodule.exports = () => 0;\n' });
  mate.git('push', '-q');

  expect((await json('work', '--max-items', '2')).items).toMatchObject([
    { id: 'BL-001', state: 'in review' },
  ]);
  expect(attempts().map(({ item }) => item)).toEqual(['BL-003', 'BL-001', 'BL-001', 'BL-001']);
  expect(attempts()[3].prompt).toMatch(
    /Resolve the merge conflicts in src\/add.js.*It left conflict markers/s,
  );
  expect(git('log', '-1', '--format=%P', 'formicary/BL-001')).toBe(`${delivered} ${moved}`);

  expect((await run('merge', 'BL-001', 'BL-003')).exitCode).toBe(0);
  expect(await project.qualities()).toEqual([1, 1, undefined, 1]);
});

test('a stacked branch whose parent was squashed is brought up to date by git, and checked again', async () => {
  const onTop = { files: { ...solution('BL-002'), 'src/add.js': 'module.exports = (a, b) => b + a;\n' } };
  const project = projectWith({ coder: { ...honest, 'BL-002': onTop } }, { ids: ['BL-001', 'BL-002'] });
  const { git, run, json, attempts } = project;
  await json('work', '--max-items', '2', '--stack');
  expect((await run('merge', 'BL-002')).stdout).toContain('It builds on BL-001');

  git('merge', '--squash', 'formicary/BL-001');
  git('commit', '-qm', 'Write add, with no trailer');
  await json('work', '--max-items', '0');

  const { checks, commit } = await json('review', 'BL-002');
  expect(git('merge-base', 'main', commit)).toBe(git('rev-parse', 'main'));
  expect(checks.at(-1)).toMatchObject({ commit, ok: true });
  expect((await run('merge', 'BL-002')).exitCode).toBe(0);
  expect(git('show', 'main:src/add.js')).toContain('b + a');
  expect(attempts()).toHaveLength(2);
  expect(await project.qualities()).toEqual([1, 1]);
});

test('a merge, a revert and a deleted branch are each a verdict, with no further command', async () => {
  const project = projectWith({ honest }, { ids: two });
  const { git, json, work, status, attempts } = project;
  await json('work', '--max-items', '2');

  git('merge', '-q', 'formicary/BL-001');
  git('branch', '-D', 'formicary/BL-003');
  expect((await json('status')).items).toMatchObject([
    { id: 'BL-003', state: 'dropped' },
    { state: 'merged' },
  ]);
  expect(await project.qualities()).toEqual([0, 1]);

  git('revert', '--no-edit', 'HEAD');
  expect(await status('BL-001')).toMatchObject({ state: 'queued' });
  expect(await project.qualities()).toEqual([0, 0]);

  expect(await work()).toMatchObject({ id: 'BL-001', state: 'in review' });
  expect(attempts().at(-1).prompt).toContain('reverted');
  expect((await project.run('merge', 'BL-001')).exitCode).toBe(0);
  expect(await status('BL-001')).toMatchObject({ state: 'merged' });
  expect(await project.qualities()).toEqual([0, 0, 1]);
});

test('with work.autoMerge a change with no flag merges by itself, which is no verdict', async () => {
  const coder = { ...honest, 'BL-003': { files: { ...solution('BL-003'), 'src/shout.js.bak': '' } } };
  const project = projectWith(
    { coder },
    { ids: ['BL-001', 'BL-002', 'BL-003'], settings: { work: { autoMerge: true } } },
  );

  expect((await project.json('work', '--max-items', '3')).items).toMatchObject([
    { id: 'BL-003', state: 'in review' },
    { id: 'BL-001', state: 'merged' },
    { id: 'BL-002', state: 'merged' },
  ]);
  expect(await project.qualities()).toEqual([undefined, undefined, undefined]);
});

test('a reply that comes while main is being moved is refused, and not lost', async () => {
  const project = projectWith({ coder: honest }, { ids, remote: true });
  const { cwd, control, start, work } = project;
  await work();

  const hook = '#!/bin/sh\ntouch "$CONTROL/pushing"\nwhile [ -e "$CONTROL/hold" ]; do sleep 0.1; done\n';
  writeFileSync(join(cwd, '.git/hooks/pre-push'), hook, { mode: 0o755 });
  writeFiles(control, { hold: '' });

  const merge = start('merge', 'BL-001');
  await merge.until(() => existsSync(join(control, 'pushing')));
  const reply = project.run('reply', 'BL-001', 'One more thing.');
  await Promise.race([reply, sleep(3000)]);
  rmSync(join(control, 'hold'));

  expect((await merge.ended()).exitCode).toBe(0);
  expect(await reply).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('BL-001 is merged') });
});
