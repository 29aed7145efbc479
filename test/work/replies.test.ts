import { expect, test } from 'vitest';
import { canConfine } from '../support/confinement.js';
import { writeFiles } from '../support/folders.js';
import { cheat, honest, projectWith, solution } from './project.js';

const ids = ['BL-001'];
const does = (...steps) => ({ 'BL-001': steps });
const solves = honest['BL-001'];

const QUESTION = `Before I change anything I need a decision. ${'Keeping both is compatible. '.repeat(200)}Which do you want?`;

test('a question is shown whole, reaches the team, is no failure, and is answered by a reply', async () => {
  const project = projectWith({ asker: does({ says: QUESTION }, solves), other: honest }, { ids });
  const { run, json, attempts } = project;

  expect(await run('work', '--max-usd', '9')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining(QUESTION),
  });
  expect(await project.status('BL-001')).toMatchObject({
    state: 'asking',
    agent: 'asker',
    question: QUESTION,
  });
  expect(attempts()).toHaveLength(1);
  for (const view of [['board'], ['digest'], ['agenda', 'sync']]) {
    expect((await run('pulse', ...view)).stdout).toContain('Before I change anything');
  }

  expect((await json('reply', 'bl-001', 'Keep both.', '--max-usd', '1')).items).toMatchObject([
    { state: 'in review', agent: 'asker' },
  ]);
  expect(attempts()[1].prompt).toMatch(/Which do you want\?.*> Keep both\./s);
  expect((await json('agents'))[0].overall).toMatchObject({ attempts: 1 });
  expect((await run('logs', 'BL-001')).stdout).toMatch(/asker Before I change.*asker Did BL-001/s);
});

test('the edits before a question are there for the next attempt, and a reply with no cap only queues', async () => {
  const asks = {
    files: { 'notes.md': 'Half done.\n' },
    says: 'Nearly.\n```json\n{"question": "Floats too"}\n```',
  };
  const { run, work, status, git, attempts } = projectWith({ asker: does(asks, solves) }, { ids });

  expect(await work()).toMatchObject({ state: 'asking', question: 'Floats too' });
  expect((await run('reply', 'BL-001', 'Yes.')).exitCode).toBe(0);
  expect(await status('BL-001')).toMatchObject({ state: 'queued' });
  expect(attempts()).toHaveLength(1);

  expect(await work()).toMatchObject({ state: 'in review' });
  expect(git('diff', '--name-only', 'main', 'formicary/BL-001')).toBe('notes.md\nsrc/add.js');
});

test("a revision builds on the branch with a person's commits, and the merge rates both attempts", async () => {
  const project = projectWith({ steady: does(solves, { files: { 'src/more.js': '' } }) }, { ids });
  const { git, run, json, work, commit } = project;
  await work();

  git('switch', '-q', 'formicary/BL-001');
  const byHand = commit({ 'AGENTS.md': 'A person may write this.\n' });
  expect((await run('review', 'BL-001')).stdout).toContain('Commits were added to the branch');

  expect((await json('reply', 'BL-001', 'Add more.', '--max-items', '1')).items).toMatchObject([
    { state: 'in review' },
  ]);
  expect(git('rev-parse', 'HEAD^')).toBe(byHand);
  expect(git('status', '--porcelain')).toBe('');
  expect((await json('review', 'BL-001')).diff.map(({ file }) => file)).toEqual([
    'AGENTS.md',
    'src/add.js',
    'src/more.js',
  ]);

  expect((await run('merge', 'BL-001')).exitCode).toBe(0);
  expect(await project.qualities()).toEqual([0.3, 1]);
});

// Unconfined, a change to the checkout while an agent works stops the run.
test.runIf(canConfine)('a reply and a commit that come while the agent works are both kept', async () => {
  const steps = does(solves, { draft: { 'first.md': '' } }, { files: { 'second.md': '' } });
  const { git, run, work, commit, runUntilHeld, attempts } = projectWith({ steps }, { ids });
  await work();

  const { letGo, ended } = await runUntilHeld(
    'lead',
    'BL-001',
    'reply',
    'BL-001',
    'First.',
    '--max-items',
    '1',
  );
  await run('reply', 'BL-001', 'Second.');
  git('switch', '-q', 'formicary/BL-001');
  commit({ 'mine.md': '' });
  git('switch', '-q', 'main');
  letGo();

  expect((await ended()).exitCode).toBe(0);
  expect(attempts()[2].prompt).toMatch(/dealt with already:\n> First\..*now:\n> Second\./s);
  expect(git('diff', '--name-only', 'main', 'formicary/BL-001').split('\n')).toEqual([
    'first.md',
    'mine.md',
    'second.md',
    'src/add.js',
  ]);
});

test("a reassignment brings its note and the item's new files to the next attempt, in one command", async () => {
  const project = projectWith({ cheat, other: cheat }, { ids, settings: { policy: { maxRounds: 1 } } });
  const { run, json, work, git, attempts } = project;

  expect(await work()).toMatchObject({ state: 'stuck', why: expect.stringContaining('AGENTS.md') });
  expect((await run('pulse', 'claim', 'BL-001', '--as', 'Other')).exitCode).toBe(1);
  await run('pulse', 'set', 'BL-001', 'files', 'AGENTS.md');

  const [{ taskId }] = await json('escalations');
  const reassigned = await run(
    'reassign',
    taskId,
    '--subtask',
    'BL-001',
    '--to',
    'other',
    '--note',
    'Be brief.',
  );
  expect(reassigned.exitCode, reassigned.stdout).toBe(0);
  expect(attempts({ agent: 'other' })[0].prompt).toContain('> Be brief.');
  expect(git('status', '--porcelain')).toBe('');
  expect(await project.status('BL-001')).toMatchObject({ state: 'in review', agent: 'other' });
  expect(await json('escalations')).toEqual([]);
  expect(await project.leftovers()).toEqual([]);
});

test('an approval waives one objection, the rest of the check and the reviews still run, and no attempt is paid again', async () => {
  const broken = does({ files: { 'src/add.js': 'syntax error(', 'AGENTS.md': '' } });
  const settings = { policy: { maxRounds: 1 } };

  const bad = projectWith({ broken, judge: {} }, { ids, settings });
  await bad.work();
  expect(await bad.run('approve', 'BL-001')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('SyntaxError'),
  });
  expect(bad.branches()).toEqual([]);

  const good = projectWith({ cheat, judge: {} }, { ids, settings });
  await good.work();
  expect((await good.json('approve', 'BL-001')).items).toMatchObject([
    {
      state: 'in review',
      approvedBy: ['judge'],
      flags: [expect.stringContaining('AGENTS.md'), 'tester approved it.'],
    },
  ]);
  expect(good.attempts()).toHaveLength(1);
});

test('a person overrules the reviewers, or rejects the item, which is then left alone until it is named', async () => {
  const hasty = does(
    { files: { 'src/add.js': 'module.exports = (a, b) => eval(a + "+" + b);\n' } },
    { files: solution('BL-001') },
  );
  const settings = { policy: { maxRounds: 1 } };

  const approved = projectWith({ hasty, judge: {} }, { ids, settings });
  await approved.work();
  expect((await approved.json('approve', 'BL-001', '--max-usd', '0')).items).toMatchObject([
    { state: 'in review', approvedBy: [], flags: [expect.stringContaining('against the reviewers')] },
  ]);

  const { work, json, leftovers } = projectWith({ hasty, judge: {} }, { ids, settings });
  await work();
  expect(await json('reject', 'BL-001', '--note', 'No.')).toMatchObject({ state: 'dropped', why: 'No.' });
  expect((await json('trace', 'BL-001')).decision).toMatchObject({ status: 'failed' });
  expect(await leftovers()).toEqual([]);
  expect((await json('work', '--max-items', '1')).items).toEqual([]);
  expect(await work('BL-001', '--agent', 'hasty')).toMatchObject({ state: 'in review' });
});

test('a watcher takes up a new item and a reply, and cancel stops its agent', async () => {
  const script = { 'TASK-001': [{ says: 'Which way?' }, { draft: { 'notes.md': 'Half done.\n' } }] };
  const project = projectWith({ script }, { ids: [], settings: { work: { test: 'true' } } });
  const { run, git, log, control } = project;
  writeFiles(control, { 'hold-lead-TASK-001': '' });
  const watcher = project.start('work', '--watch', '--max-usd', '5');

  await run('pulse', 'new', 'task', 'Do a thing');
  await watcher.until(async () => (await project.status('TASK-001'))?.state === 'asking');
  await run('reply', 'TASK-001', 'This way.');
  await watcher.until(() => log({ step: 'held' }).length > 0);

  const { state, refs } = await project.json('cancel', 'TASK-001');
  expect(state).toBe('dropped');
  expect(git('show', `${refs[0]}:notes.md`)).toBe('Half done.');
  expect((await watcher.kill('SIGINT')).exitCode).toBe(130);
});
