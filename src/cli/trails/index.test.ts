import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { formicary } from '../../../test/support/command.js';
import { temporaryFolder, writeFiles } from '../../../test/support/folders.js';
import { openTrails } from '../../entries/trails.js';
import { fixTask, someTrails } from '../../trails/trails.fixture.js';

async function project() {
  const { trails, clock, learnFixes } = await someTrails();
  clock.now = Date.now() - 3_600_000;
  await learnFixes(10);

  const saved = `\uFEFF# the team's trails\n\n${await trails.export({ withText: true })}`.replaceAll(
    '\n',
    '\r\n',
  );
  const cwd = temporaryFolder({ 'formicary.yaml': '', 'team.jsonl': saved });
  const run = (...args) => formicary(['trails', ...args], { cwd });

  expect((await run('import', 'team.jsonl')).stdout).toBe('Added 10 tasks, 7 capabilities and 0 pins.');
  return { cwd, run };
}

test('imported trails give a hint, or exit 1 with the reason', async () => {
  const { run } = await project();

  expect((await run('hint', fixTask(1))).stdout).toMatch(/grep\b.* edit, then jest/);
  expect(await run('hint', 'weather in Oslo')).toMatchObject({
    exitCode: 1,
    stdout: '',
    stderr: expect.stringContaining('No hint'),
  });
  expect((await run('explain', fixTask(1))).stdout).toContain(
    'The route stops because similar tasks ended there.',
  );
});

test('a verdict and a forgetting show in the report', async () => {
  const { run } = await project();
  expect((await run('bad')).stdout).toBe('Task run-9 counts as abandoned.');
  await run('forget', 'run-0');

  expect((await run('report')).stdout).toContain('9 tasks: 8 accepted, 0 iterated, 1 abandoned.');
});

test('wrong use exits 2 and names the cause', async () => {
  const { cwd, run } = await project();
  const refusal = (text) => ({ exitCode: 2, stderr: expect.stringContaining(text) });

  expect(await run('pin', 'p', 'grepp', '--when', 'search')).toMatchObject(refusal('Did you mean "grep"?'));
  expect(await run('reset')).toMatchObject(refusal('--yes'));

  writeFiles(cwd, { 'formicary.yaml': 'trails:\n  embeder: minilm\n' });
  expect(await run('show')).toMatchObject(refusal('formicary.yaml:2'));
});

test('an export replaces no file that holds what it lacks', async () => {
  const { cwd, run } = await project();
  writeFiles(cwd, { 'notes.md': 'Mine' });
  expect((await run('export', 'team.jsonl')).exitCode).toBe(0);
  await run('forget', 'run-0');

  expect((await run('export', 'team.jsonl')).stderr).toContain('holds 1 task that these trails lack');
  expect((await run('export', 'notes.md')).exitCode).toBe(2);
  expect(readFileSync(join(cwd, 'team.jsonl'), 'utf8')).toContain('run-0');
  expect(readFileSync(join(cwd, 'notes.md'), 'utf8')).toBe('Mine');
});

test("an empty answer points to a program's own store, and then to its open tasks", async () => {
  const cwd = temporaryFolder({ 'formicary.yaml': '' });
  const { trails } = await someTrails({ path: join(cwd, 'trails.db'), now: Date.now }, openTrails);
  await trails.conversation({ id: 'chat' }).prompt({ text: fixTask(1) });

  const report = (env) => formicary(['trails', 'report'], { cwd, env });
  expect((await report({})).stderr).toContain('set FORMICARY_DIR to its folder');
  expect((await report({ FORMICARY_DIR: '.' })).stderr).toContain('Still open: 1 task.');
});
