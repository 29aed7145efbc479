import { expect, test } from 'vitest';
import { honest, projectWith, solution } from './project.js';

const ids = ['BL-001'];
const drafting = { 'BL-001': { draft: { 'notes.md': 'Half done.\n' }, files: solution('BL-001') } };

test('after a crash during the review, the leader is not paid again', async () => {
  const project = projectWith({ honest, other: honest }, { ids });

  await (await project.runUntilHeld('review', 'BL-001', 'work', '--max-items', '1')).kill('SIGKILL');
  const { items } = await project.json('work', '--max-items', '1');

  expect(items).toMatchObject([{ kind: 'in review', approvedBy: ['other'] }]);
  expect(project.log({ role: 'lead', step: 'started' })).toHaveLength(1);
  expect(await project.leftovers()).toEqual([]);
});

test('Ctrl-C releases the item and keeps its edits, and a second run at the same time is refused', async () => {
  const project = projectWith({ drafting }, { ids });
  const first = await project.runUntilHeld('lead', 'BL-001', 'work', '--max-items', '1', '--json');

  expect(await project.run('work', '--max-items', '1')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('is running in this clone already'),
  });

  const { exitCode, stdout } = await first.kill('SIGINT');
  const { items, stopped } = JSON.parse(stdout);

  expect({ exitCode, stopped, kind: items[0].kind }).toEqual({
    exitCode: 130,
    stopped: 'interrupted',
    kind: 'released',
  });
  expect(project.git('show', `${items[0].refs[0]}:notes.md`)).toBe('Half done.');
  expect(await project.leftovers()).toEqual([]);
});

test('an item that a teammate took after a crash is left to them, with the edits kept', async () => {
  const project = projectWith({ drafting }, { ids });
  await (await project.runUntilHeld('lead', 'BL-001', 'work', '--max-items', '1')).kill('SIGKILL');
  await project.run('pulse', 'release', 'BL-001', '--force');
  await project.run('pulse', 'claim', 'BL-001', '--as', 'Other');

  const { items } = await project.json('work', '--max-items', '1');

  expect(items).toMatchObject([{ kind: 'released', why: 'Other has claimed it since.' }]);
  expect(project.git('show', `${items[0].refs[0]}:notes.md`)).toBe('Half done.');
  expect(project.log({ step: 'started' })).toHaveLength(1);
});
