import { existsSync } from 'node:fs';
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

test('three escalations in a row stop the run', async () => {
  const rows = [1, 2, 3, 4].map((n) => `| BL-00${n} | Item ${n} | Ready |\n`).join('');
  const files = { '_devprocess/context/10_backlog.md': `| ID | Title | Status |\n|---|---|---|\n${rows}` };
  const { run, log } = projectWith({ idle }, { files, settings: { policy: { maxRounds: 1 } } });

  const { exitCode, stdout } = await run('work', '--max-items', '9');

  expect(exitCode).toBe(1);
  expect(stdout).toContain('Stopped after three escalations in a row.');
  expect(log({ step: 'started' })).toHaveLength(3);
});

test.each([
  ['a set-up that fails', { work: { setup: 'echo no registry; exit 3' } }, 'no registry'],
  ['a set-up that leaves files', { work: { setup: 'touch made.txt' } }, 'changes made.txt'],
  ['a missing file to copy', { work: { copy: ['.env'] } }, '.env, which does not exist'],
  ['a test command that cannot run', { work: { test: 'no-such-runner' } }, 'no-such-runner'],
  ['no tests', { work: { test: undefined } }, 'Nothing tests a change'],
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
  expect(git('worktree', 'list').split('\n')).toHaveLength(1);
});
