import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { formicary } from '../support/command.js';
import { temporaryFolder } from '../support/folders.js';

const SMALL = ['--synthetic', '20', '--tasks', '40'];
const run = (cwd, ...words) => formicary(['trails', ...words], { cwd });
const read = (...path) => readFileSync(join(...path), 'utf8');

test('the same inputs give the same bytes, from the generator or from its saved folder', async () => {
  const cwd = temporaryFolder();
  await run(cwd, 'eval', ...SMALL, '--save', 'saved');

  const first = await run(cwd, 'eval', ...SMALL, '--json', '--html', 'first.html');
  const second = await run(cwd, 'eval', 'saved', '--json', '--html', 'second.html');

  expect(JSON.parse(first.stdout).workload).toMatchObject({ synthetic: true, tasks: 40, groups: 6 });
  expect(second.stdout).toBe(first.stdout);
  expect(read(cwd, 'second.html')).toBe(read(cwd, 'first.html'));
  expect(read(cwd, 'first.html').match(/<polyline/g)).toHaveLength(4);
});

test.each([
  [['eval'], 'no runs'],
  [['eval', 'broken'], 'runs.jsonl:3: calls is missing'],
  [['eval', ...SMALL, '--live', 'model'], '--prices and --max-usd'],
])('%j is refused with its cause', async (words, cause) => {
  const cwd = temporaryFolder({
    'broken/catalogue.json': '\uFEFF[]',
    'broken/runs.jsonl': '# Ours\r\n\r\n{"task":"a"}',
  });

  expect(await run(cwd, ...words)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(cause) });
});

test("pre-trained runs can be studied, and are saved with none of the project's words", async () => {
  const cwd = temporaryFolder({
    'tasks.txt': 'Bill Acme for the zeppelin\n',
    'runner.js': `console.log('working\\n{"outcome":"accepted","calls":[{"capability":"ledger","ok":true}]}')`,
  });

  const trained = await run(
    cwd,
    'pretrain',
    'tasks.txt',
    '--attempts',
    '3',
    '--',
    process.execPath,
    'runner.js',
  );
  expect(trained.stdout).toMatch(/zeppelin +3 +3 +yes +ledger/);

  await run(cwd, 'eval', '--save', 'shared');
  expect(read(cwd, 'shared/runs.jsonl') + read(cwd, 'shared/catalogue.json')).not.toMatch(
    /acme|zeppelin|ledger/i,
  );
  expect(JSON.parse((await run(cwd, 'eval', 'shared', '--json')).stdout).workload.tasks).toBe(3);
});
