import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/folders.js';
import { honest, projectWith } from '../work/project.js';

const wrong = {
  'BL-001': { files: { 'src/add.js': 'module.exports = () => 0;\n' } },
  'BL-003': honest['BL-003'],
};

test('pruning takes the bulk of a merged item, spares one in review, and changes no figure', {
  timeout: 300_000,
}, async () => {
  const { env, git, run, json, work, status } = projectWith(
    { cheap: wrong, sound: honest },
    { ids: ['BL-001', 'BL-003'] },
  );
  await work('BL-001');
  await json('merge', 'BL-001');
  await work('BL-003');

  const homes = join(env.HOME, '.local/state/formicary');
  const home = join(homes, readdirSync(homes)[0]);
  writeFiles(home, { 'aaaaaaaaaaaa/left.txt': '', 'bbbbbbbbbbbb/edit.txt': '', 'bbbbbbbbbbbb.draft': '{}' });

  const figures = () => Promise.all([json('report'), json('agents')]);
  const attemptRefs = () => git('for-each-ref', 'refs/formicary/*/attempt-*').split('\n').length;
  const [before, refsBefore] = [await figures(), attemptRefs()];
  const bulk = { tasks: 1, transcripts: 1, attempts: 1, folders: 1 };

  expect((await run('prune')).stdout).toContain('nothing to remove');
  expect(await json('prune', '--older-than', '0')).toMatchObject({ ...bulk, removed: false });
  expect(await json('prune', '--older-than', '0', '--yes')).toMatchObject({ ...bulk, removed: true });

  expect(await figures()).toEqual(before);
  expect(attemptRefs()).toBe(refsBefore - 1);
  expect(['aaaaaaaaaaaa', 'bbbbbbbbbbbb'].map((name) => existsSync(join(home, name)))).toEqual([false, true]);
  expect((await run('logs', 'BL-003')).stdout).not.toBe('');
  expect(await run('review', 'BL-001')).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('src/add.js'),
  });

  // A revert comes too late to teach the council, and must still open the item again.
  git('revert', '--no-edit', 'HEAD');
  expect((await json('merge', 'BL-003')).results).toMatchObject([{ landed: true }]);
  expect(await work('BL-001')).toMatchObject({ state: 'in review' });
  expect(await status('BL-003')).toMatchObject({ state: 'merged' });
  expect(await json('verify')).toMatchObject({ ok: true });
});
