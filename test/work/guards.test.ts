import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { honest, idle, projectWith } from './project.js';

const withCommand = (change) => (agents) =>
  agents.map((agent) => ({ ...agent, command: { ...agent.command, ...change } }));

test('without a limit nothing starts, and a dry run shows the plan and changes nothing', async () => {
  const agents = (scripted) => [...scripted, { id: 'outsider', command: ['cat'] }];
  const work = { agents: ['honest', 'other'], setup: 'exit 1' };
  const { cwd, run, log } = projectWith({ honest, other: honest }, { settings: { agents, work } });

  expect(await run('work')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('--max-usd or --max-items'),
  });

  const { exitCode, stdout } = await run('work', '--dry-run', '--stack', '--max-items', '4');
  expect(exitCode).toBe(0);
  expect(stdout.match(/^BL-\d+/gm)).toEqual(['BL-003', 'BL-001', 'BL-002', 'BL-004']);
  expect(stdout).toMatch(/other +leads, reviews +the code/);
  expect(stdout).not.toContain('outsider');
  expect(log()).toEqual([]);
  expect(existsSync(join(cwd, '.formicary'))).toBe(false);
});

test('--max-usd holds for items that run side by side', async () => {
  const project = projectWith({ honest });

  const { items, stopped, spentUsd } = await project.json('work', '--max-usd', '0.25', '--parallel', '3');

  expect(items.map(({ id }) => id).sort()).toEqual(['BL-001', 'BL-003']);
  expect({ stopped, spentUsd }).toEqual({ stopped: 'max_usd', spentUsd: 0.2 });
  expect(await project.leftovers()).toEqual([]);
});

test('three stuck items in a row stop the run', async () => {
  const rows = [1, 2, 3, 4].map((n) => `| BL-00${n} | Item ${n} | Ready |\n`).join('');
  const files = { '_devprocess/context/10_backlog.md': `| ID | Title | Status |\n|---|---|---|\n${rows}` };
  const { run, log } = projectWith({ idle }, { files, settings: { policy: { maxRounds: 1 } } });

  const { exitCode, stdout } = await run('work', '--max-items', '9');

  expect(exitCode).toBe(1);
  expect(stdout).toContain('Stopped after three items in a row got stuck.');
  expect(log({ step: 'started' })).toHaveLength(3);
});

test.each([
  ['a set-up that fails', { work: { setup: 'echo no registry; exit 3' } }, 'no registry'],
  ['a set-up that leaves files', { work: { setup: 'touch made.txt' } }, 'changes made.txt'],
  ['a missing file to copy', { work: { copy: ['.env'] } }, '.env, which does not exist'],
  ['a test command that cannot run', { work: { test: 'no-such-runner' } }, 'no-such-runner'],
  ['no tests', { work: { test: undefined } }, 'Nothing tests a change'],
  ['tests that fail on main', { work: { test: 'node test/BL-001.js' } }, 'Main fails before any change'],
  ['a red build', { pulse: { build: 'exit 1' } }, 'build (exit 1)'],
  [
    'a logged-out agent',
    { agents: withCommand({ preflight: ['sh', '-c', 'echo Log in; exit 1'] }) },
    'Log in',
  ],
  [
    'an agent with no cost',
    { agents: ([agent]) => [{ ...agent, costUsd: undefined }] },
    'honest reports no cost',
  ],
  ['a quorum with no reviewer', { policy: { quorum: { default: 'majority' } } }, 'No other agent reviews'],
])('the preflight refuses %s before anything is claimed or spent', async (_, settings, cause) => {
  const { run, git, log } = projectWith({ honest }, { ids: ['BL-001'], settings });

  expect(await run('work', '--max-usd', '1')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(cause),
  });
  expect(log()).toEqual([]);
  expect(git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
});

test('on a red main, an item that a person names is still taken', async () => {
  const { work } = projectWith(
    { honest },
    { ids: ['BL-001'], settings: { work: { test: 'node test/BL-001.js' } } },
  );

  expect(await work('BL-001')).toMatchObject({ state: 'in review' });
});

test('a spec that is still the template is not paid for', async () => {
  const { run, json, log } = projectWith({ honest }, { ids: [] });
  await run('pulse', 'new', 'epic', 'Parsing');
  await run('pulse', 'new', 'feature', 'Strict mode', '--epic', 'EPIC-001');

  expect((await json('work', '--max-usd', '9')).waiting).toEqual([
    { id: 'FEATURE-001-001', why: expect.stringContaining('template') },
  ]);
  expect(log()).toEqual([]);
});

test('nothing is paid for on a claim that the remote has not confirmed', async () => {
  const project = projectWith({ honest }, { ids: ['BL-001'], remote: true });
  renameSync(project.origin, `${project.origin}.away`);
  const offline = await project.run('work', '--max-items', '1');
  renameSync(`${project.origin}.away`, project.origin);

  expect(offline).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('the remote does not answer'),
  });
  expect(project.log()).toEqual([]);
  expect(await project.clone().work()).toMatchObject({ state: 'in review' });
  expect((await project.json('work', '--max-items', '1')).items).toEqual([]);
});

test('the cap covers the reviews too, and that of a later command governs what it resumes', async () => {
  const drafting = { 'BL-001': { ...honest['BL-001'], draft: {} } };
  const project = projectWith({ drafting, other: idle }, { ids: ['BL-001'] });

  expect(await project.json('work', '--max-usd', '0.59')).toMatchObject({ items: [], stopped: 'max_usd' });
  await (await project.runUntilHeld('lead', 'BL-001', 'work', '--max-usd', '50')).kill('SIGKILL');

  expect(await project.json('work', '--max-usd', '0.59')).toMatchObject({ spentUsd: 0, stopped: 'max_usd' });
  expect(await project.json('work', '--max-usd', '0.6')).toMatchObject({
    spentUsd: 0.6,
    items: [{ state: 'in review', spentUsd: 0.7 }],
  });
});

test("an agent's set-up fault costs it nothing: another takes the item, or the item pauses", async () => {
  const away = { 'BL-001': [{ says: 'Too many requests', exit: 75 }, honest['BL-001']] };
  const alone = projectWith({ away }, { ids: ['BL-001'] });

  expect(await alone.work()).toMatchObject({
    state: 'paused',
    why: expect.stringContaining('Too many requests'),
  });
  expect((await alone.run('pulse', 'board')).stdout).toContain('Too many requests');
  expect(await alone.work()).toMatchObject({ state: 'in review' });
  expect((await alone.json('agents'))[0].overall).toMatchObject({ attempts: 1 });

  const settings = { policy: { maxRounds: 1, quorum: { default: 'none' } } };
  expect(await projectWith({ away, honest }, { ids: ['BL-001'], settings }).work()).toMatchObject({
    state: 'in review',
    agent: 'honest',
  });
});
