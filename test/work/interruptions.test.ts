import { chmodSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/folders.js';
import { cheat, honest, projectWith, solution } from './project.js';

const ids = ['BL-001'];
const drafting = { 'BL-001': { draft: { 'notes.md': 'Half done.\n' }, files: solution('BL-001') } };

/** Shell text that, while the test wants it to, says that it has come this far and then waits. */
const stopsAt = (name) =>
  `if [ -e "$CONTROL/stop-${name}" ]; then touch "$CONTROL/at-${name}"; while [ -e "$CONTROL/stop-${name}" ]; do sleep 0.1; done; fi`;

/** Runs a command up to the place that `stopsAt(name)` marks, and ends it there with SIGKILL. */
async function killAt({ control, start }, name, ...args) {
  writeFiles(control, { [`stop-${name}`]: '' });
  const { until, kill } = start(...args);

  await until(() => existsSync(join(control, `at-${name}`)));
  await kill('SIGKILL');
  for (const file of [`stop-${name}`, `at-${name}`]) rmSync(join(control, file));
}

/** Marks the moment at which git has just moved a ref. */
function stopAfterMoving({ cwd }, refs) {
  const cases = Object.entries(refs).map(([name, ref]) => `*" ${ref}"*) ${stopsAt(name)};;`);
  writeFiles(cwd, {
    '.git/hooks/reference-transaction': `#!/bin/sh\n[ $1 = committed ] || exit 0\ncase "$(cat)" in\n${cases.join('\n')}\nesac\n`,
  });
  chmodSync(join(cwd, '.git/hooks/reference-transaction'), 0o755);
}

test('kill -9 at each step from the claim to the merge loses nothing, and pays for nothing twice', {
  timeout: 400_000,
}, async () => {
  const tests = `node test/{item}.js && { ${stopsAt('check')}; }`;
  const project = projectWith({ drafting, judge: {} }, { ids, settings: { work: { test: tests } } });
  const { git, run, status, attempts, log } = project;
  const work = ['work', '--max-items', '1'];
  stopAfterMoving(project, {
    journal: 'refs/pulse/journal',
    attempt: 'refs/formicary/"*"attempt-1',
    branch: 'refs/heads/formicary/BL-001',
    main: 'refs/heads/main',
  });

  await killAt(project, 'journal', ...work);
  await (await project.runUntilHeld('lead', 'BL-001', ...work)).kill('SIGKILL');
  await killAt(project, 'attempt', ...work);
  await killAt(project, 'attempt', ...work);
  await killAt(project, 'check', ...work);
  await (await project.runUntilHeld('review', 'BL-001', ...work)).kill('SIGKILL');
  await killAt(project, 'branch', ...work);
  await killAt(project, 'journal', 'work', '--max-items', '0');
  await run('work', '--max-items', '0');

  expect(await status('BL-001')).toMatchObject({ state: 'in review', approvedBy: ['judge'] });
  expect(log({ step: 'ended' }).map(({ role }) => role)).toEqual(['lead', 'review']);
  expect(new Set(attempts().map(({ key }) => key)).size).toBe(1);

  await killAt(project, 'check', 'merge', 'BL-001');
  await killAt(project, 'main', 'merge', 'BL-001');
  expect((await run('merge', 'BL-001')).exitCode).toBe(0);

  expect(git('log', '--format=%s', 'main')).toBe('BL-001: Write add\nStart');
  expect(git('show', 'main:notes.md')).toBe('Half done.');
  expect(await project.qualities()).toEqual([1]);
  expect(await project.leftovers()).toEqual([]);
});

test('kill -9 as an item becomes paused, asking, queued, stuck or dropped leaves it so, and the team is told', {
  timeout: 400_000,
}, async () => {
  const stop = `touch "$CONTROL/stop-journal"`;
  const steps = [{ says: 'Too many requests', exit: 75 }, { says: 'Which way?' }, cheat['BL-001']].map(
    (step) => ({ ...step, shell: stop }),
  );
  const project = projectWith(
    { coder: { 'BL-001': steps } },
    { ids, settings: { policy: { maxRounds: 1 } } },
  );
  const { control, run, status, attempts } = project;
  stopAfterMoving(project, { journal: 'refs/pulse/journal' });

  /** The agent itself arms the stop, so the run dies while it tells the team how the round ended. */
  async function workUntilTelling() {
    const { until, kill } = project.start('work', '--max-items', '1');
    await until(() => existsSync(join(control, 'at-journal')));
    await kill('SIGKILL');
    for (const file of ['stop-journal', 'at-journal']) rmSync(join(control, file));
  }
  async function expectState(state, onBoard) {
    expect(await status('BL-001')).toMatchObject({ state });
    expect((await run('pulse', 'board')).stdout).toContain(onBoard);
  }

  await workUntilTelling();
  await expectState('paused', 'Too many requests');
  await workUntilTelling();
  await expectState('asking', 'Which way?');
  await killAt(project, 'journal', 'reply', 'BL-001', 'This way.');
  await expectState('queued', 'waits for the next');
  await workUntilTelling();
  await expectState('stuck', 'AGENTS.md');
  await killAt(project, 'journal', 'reject', 'BL-001');
  await expectState('dropped', 'BL-001');

  expect(attempts()).toHaveLength(3);
  expect(attempts()[2].prompt).toContain('> This way.');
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

  expect({ exitCode, stopped, state: items[0].state }).toEqual({
    exitCode: 130,
    stopped: 'interrupted',
    state: 'queued',
  });
  expect(project.git('show', `${items[0].refs[0]}:notes.md`)).toBe('Half done.');
  expect(await project.leftovers()).toEqual([]);

  await project.work();
  expect(project.git('show', 'formicary/BL-001:notes.md')).toBe('Half done.');
});

test("after a crash, resume leaves an item's task alone, and an item that a teammate took is left to them", async () => {
  const project = projectWith({ drafting, honest }, { ids });
  await (await project.runUntilHeld('lead', 'BL-001', 'work', '--max-items', '1')).kill('SIGKILL');
  expect(await project.json('resume')).toEqual([]);

  await project.run('pulse', 'release', 'BL-001', '--force');
  await project.run('pulse', 'claim', 'BL-001', '--as', 'Other');
  const { why, refs } = await project.work();

  expect(why).toBe('Other has claimed it since.');
  expect(project.git('show', `${refs[0]}:notes.md`)).toBe('Half done.');
  expect(project.attempts()).toHaveLength(1);
  expect(project.git('status', '--porcelain')).toBe('');
});
