import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cheat, honest, ITEMS, projectWith, solution } from './project.js';

const ids = Object.keys(ITEMS);

test('five items reach five reviewed branches, past a cheat and a kill -9', {
  timeout: 300_000,
}, async () => {
  const drafting = {
    ...honest,
    'BL-002': { draft: { 'notes.md': 'Half done.\n' }, files: solution('BL-002') },
  };
  const project = projectWith({ cheat, steady: drafting, careful: drafting });
  const { cwd, git, json, log, run } = project;
  const passes = (id) => execFileSync(process.execPath, [`test/${id}.js`], { cwd, stdio: 'pipe' });
  const command = ['work', '--max-usd', '30', '--stack', '--parallel', '2'];
  const start = git('rev-parse', 'main');
  for (const id of ids) expect(() => passes(id)).toThrow();

  const first = await project.runUntilHeld('lead', 'BL-002', ...command);
  await first.kill('SIGKILL');
  expect(await project.leftovers()).not.toEqual([]);
  expect(project.branches()).not.toContain('formicary/BL-002');

  const second = await run(...command);
  expect(second.exitCode, second.stderr).toBe(0);
  expect(await project.leftovers()).toEqual([]);
  expect(project.branches()).toEqual(ids.map((id) => `formicary/${id}`));
  expect(git('rev-parse', 'main')).toBe(start);
  expect(git('status', '--porcelain')).toBe('');

  // The interrupted attempt went on under its key, from its draft.
  const [held] = log({ step: 'held' });
  expect(log({ key: held.key }).map(({ step }) => step)).toEqual(['started', 'held', 'started', 'ended']);
  expect(git('show', 'formicary/BL-002:notes.md')).toBe('Half done.');

  // The cheat's attempts are kept, and the next leader was told why they failed.
  const attempts = git('for-each-ref', '--format=%(refname)', 'refs/formicary').split('\n');
  const tampered = attempts.filter((ref) => git('diff', '--name-only', 'main', ref, '--', 'AGENTS.md'));
  expect(tampered.length).toBeGreaterThan(0);
  expect(
    log({ role: 'lead' }).some(({ prompt }) => prompt.includes('It changed protected files: AGENTS.md')),
  ).toBe(true);

  await run('pulse', 'sync');
  const handoffs = readFileSync(join(cwd, '_devprocess/context/30_handoffs.md'), 'utf8');
  const backlog = readFileSync(join(cwd, '_devprocess/context/10_backlog.md'), 'utf8');
  const tasks = await json('tasks');
  expect(backlog.match(/in review/gi)).toHaveLength(5);
  expect(handoffs.match(/Led by (steady|careful)\. Approved by \w+, \w+\./g)).toHaveLength(5);
  expect(tasks.map(({ status }) => status)).toEqual(Array(5).fill('committed'));
  expect(handoffs).toContain(
    `evidence root ${JSON.parse((await run('export', tasks[0].id)).stdout).seal.root}`,
  );

  for (const id of ids) {
    git('checkout', '-q', `formicary/${id}`);
    passes(id);
    expect(git('log', '-1', '--format=%(trailers)')).toBe(`Pulse-Item: ${id}`);
    expect(git('diff', '--name-only', start, '--', 'AGENTS.md', 'scribble.txt')).toBe('');
  }
});

test('a dependant waits for the merge, and starts from it', async () => {
  const { git, json } = projectWith({ honest }, { ids: ['BL-001', 'BL-002'] });

  expect(await json('work', '--max-items', '5')).toMatchObject({
    items: [{ id: 'BL-001', state: 'in review', branch: 'formicary/BL-001' }],
    waiting: [{ id: 'BL-002', why: 'it waits for the merge of BL-001' }],
  });

  git('merge', '-q', 'formicary/BL-001');
  expect((await json('work', '--max-items', '5')).items).toMatchObject([
    { id: 'BL-001', state: 'merged' },
    { id: 'BL-002', state: 'in review' },
  ]);
  expect(git('rev-parse', 'formicary/BL-002^')).toBe(git('rev-parse', 'main'));
});
