import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { bareEnvironment, bin, formicary } from '../support/command.js';
import { temporaryFolder, writeFiles } from '../support/folders.js';
import { at, backlogOf, commit, git, read, repository, sample, team, worktree } from './team.fixture.js';

const pulse = (cwd, ...args) => formicary(['pulse', ...args], { cwd });

async function agentIn(cwd) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [bin, 'pulse', 'mcp'],
      cwd,
      env: bareEnvironment(),
    }),
  );
  onTestFinished(() => client.close());

  const call = async (name, input) => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    return isError ? { error: content[0].text } : JSON.parse(content[0].text);
  };
  return { client, call };
}

test('init adds to the files that are there, and a second run changes nothing', async () => {
  const folder = await repository({
    'CLAUDE.md': '# Ours\r\n\r\nKeep this.',
    '_devprocess/context/BACKLOG.md': '# Mine\n',
  });

  expect(read(folder, 'CLAUDE.md')).toMatch(/^# Ours\r\n\r\nKeep this.\r\n\r\n<!-- formicary pulse -->\r\n/);
  expect(read(folder, '_devprocess/context/BACKLOG.md')).toBe('# Mine\n');
  expect(existsSync(join(folder, '_devprocess/context/10_backlog.md'))).toBe(false);
  expect(git(folder, 'ls-files', '*/SKILL.md').split('\n')).toHaveLength(7);

  expect((await pulse(folder, 'init')).stdout).not.toMatch(/created|extended/);
  expect(git(folder, 'status', '--porcelain')).toBe('');
});

test("init keeps another's git hook and says how to call ours, which it knows again", async () => {
  const folder = await repository();
  writeFiles(folder, { '.git/hooks/commit-msg': '#!/bin/sh\n' });
  await pulse(folder, 'init', '--hooks');

  expect((await pulse(folder, 'init', '--hooks')).stderr).toBe(
    '.git/hooks/commit-msg was there already. Add this line to it, before any exit or exec: formicary pulse git-hook commit-msg "$@" || true',
  );
  expect(read(folder, '.git/hooks/commit-msg')).toBe('#!/bin/sh\n');
});

test('the git hook names the claimed item, with the trailer only on a work branch', async () => {
  const folder = await repository(backlogOf('BL-1 | A | Ready'));
  await pulse(folder, 'init', '--hooks');
  await (await at(folder)).claim('BL-1');

  commit(folder, 'On main', { 'a.js': '' });
  git(folder, 'switch', '-qc', 'work');
  commit(folder, 'On a branch', { 'b.js': '' });
  expect(git(folder, 'log', '-2', '--format=%b').split(/\n+/)).toEqual(['Pulse-Item: BL-1', 'Refs: BL-1']);
});

test('in a clone, main is no work branch: a commit there finishes nothing, and sync runs', async () => {
  const folder = (await team(backlogOf('BL-1 | A | Ready'))).clone('ana');
  await pulse(folder, 'init', '--hooks');
  const ana = await at(folder);
  await ana.claim('BL-1');
  await ana.idea('Something else');

  commit(folder, 'A first step', { 'a.js': '' });
  expect(git(folder, 'log', '-1', '--format=%b')).toBe('Refs: BL-1');
  expect(await ana.sync()).toHaveProperty('commit');
});

test('the git hook gives the trailer to no commit that may be about something else', async () => {
  const folder = await repository(backlogOf('BL-1 | A | Ready', 'BL-2 | B | Ready'));
  const other = worktree(folder, 'other');
  await pulse(folder, 'init', '--hooks');
  const ana = await at(folder);
  await ana.claim('BL-1');
  await ana.idea('Something else');

  git(folder, 'switch', '-qc', 'work');
  await ana.sync();
  await ana.spec('BL-1');
  commit(folder, 'Specify it');
  commit(folder, 'Mend BL-2', { 'b.js': '' });
  commit(folder, 'Half of it\n\nRefs: BL-1', { 'a.js': '' });
  commit(other, 'In another worktree', { 'c.js': '' });

  expect(git(folder, 'log', 'work', 'other', '--format=%B')).not.toContain('Pulse-Item');
});

test('the git hook names an item in review in the answer to its review, and lets an empty message abort', async () => {
  const folder = await repository(backlogOf('BL-1 | A | Ready'));
  await pulse(folder, 'init', '--hooks');
  const ana = await at(folder);
  await ana.claim('BL-1');
  git(folder, 'switch', '-qc', 'work');
  commit(folder, 'Build it', { 'a.js': '' });
  await ana.done('BL-1');

  writeFiles(folder, { 'a.js': 'better' });
  expect(() => git(folder, 'commit', '--all', '--verbose', '--edit', '-m', '')).toThrow(
    /empty commit message/,
  );
  git(folder, 'commit', '-qam', 'Answer the review');
  expect(git(folder, 'log', '-1', '--format=%b')).toBe('Pulse-Item: BL-1');
});

test('list --json gives six fields for each item of another tree', async () => {
  const { stdout } = await pulse(
    temporaryFolder(),
    '--dir',
    sample('tables'),
    'list',
    '--json',
    '--status',
    'In Progress',
  );

  expect(JSON.parse(stdout)).toEqual([
    {
      id: 'FEAT-01-02',
      type: 'feature',
      title: 'Photo of the meter',
      status: 'in progress',
      file: '_devprocess/context/BACKLOG.md',
      line: 17,
    },
  ]);
});

test('a failed check exits 1, with annotations for CI', async () => {
  const { exitCode, stdout } = await pulse(sample('freeform'), 'check', '--annotations');

  expect(exitCode).toBe(1);
  expect(stdout).toContain(
    '::error file=_devprocess/context/10_backlog.md,line=26,title=broken-reference::BUG-013 cites ADR-047',
  );
});

test.each([
  [['show', 'FEAT-01-2x'], /is not in the backlog/],
  [['claim', 'IDEA-001'], /when a person accepts it/],
  [['accept', 'ADR-01'], /set ADR-01 status accepted/],
  [['set', 'FEAT-01-02', 'status', 'dnoe'], /is not a status/],
  [['idea', 'x'.repeat(2001)], /at most 2000 characters/],
  [['idea', 'Anything', '--post'], /pulse.channels.ideas/],
  [['list', '--dir', 'nowhere'], /is not a folder/],
])('wrong use %# exits 2 and names the cause', async (args, cause) => {
  const { exitCode, stdout, stderr } = await pulse(sample('tables'), ...args);
  expect([exitCode, stdout, stderr]).toEqual([2, '', expect.stringMatching(cause)]);
});

test.each(['FORMICARY_AGENT', 'CLAUDECODE', 'CODEX_THREAD_ID', 'GEMINI_CLI', 'COPILOT_CLI'])(
  "under %s the command is an agent's, unless a person says otherwise",
  async (mark) => {
    const cwd = temporaryFolder(backlogOf());
    const run = (env, ...args) => formicary(['pulse', ...args], { cwd, env: { [mark]: '1', ...env } });
    const refusal = { exitCode: 2, stderr: expect.stringContaining('An agent cannot') };

    expect((await run({}, 'new', 'feature', 'Mine')).stdout).toContain('IDEA-001 is posted as an idea');
    expect(await run({}, 'accept', 'IDEA-001')).toMatchObject(refusal);
    expect(await run({}, 'gate', 'analysis', '--sign')).toMatchObject(refusal);
    expect((await run({ FORMICARY_AGENT: '0' }, 'accept', 'IDEA-001')).exitCode).toBe(0);
  },
);

test('an agent works through MCP, and has no tool to accept or sign', async () => {
  const { client, call } = await agentIn(await repository(backlogOf('BL-1 | A | Ready')));
  const names = (await client.listTools()).tools.map(({ name }) => name);

  expect(names.filter((name) => /accept|reject|defer|sign/.test(name))).toEqual([]);
  expect(await call('gate', { phase: 'analysis', sign: true })).toHaveProperty('error');
  expect(await call('new', { type: 'feature', title: 'Mine' })).toMatchObject({ kind: 'proposed' });
  expect(await call('claim', { id: 'BL-1' })).toMatchObject({ kind: 'won', by: 'ana' });
  expect(await call('ready', {})).toEqual({ total: 0, items: [] });
  expect(await call('done', { id: 'BL-1' })).toMatchObject({ trailer: 'Pulse-Item: BL-1' });
});

test('the MCP list reads a type and a status as people write them', async () => {
  const { call } = await agentIn(await repository(backlogOf('BL-1 | A | In progress', 'BL-2 | B | Done')));

  expect((await call('list', { type: 'Item', status: 'WIP' })).items).toMatchObject([{ id: 'BL-1' }]);
  expect((await call('list', { status: 'dnoe' })).error).toMatch(/is not a status/);
});

test("an MCP server that was started in one worktree writes into the caller's", async () => {
  const folder = await repository();
  const other = worktree(folder, 'other');
  const { call } = await agentIn(folder);
  const decision = { type: 'adr', title: 'Queue' };

  const { file } = await call('new', { ...decision, dir: join(other, 'memory') });
  expect([existsSync(join(other, file)), existsSync(join(folder, file))]).toEqual([true, false]);
  expect((await call('new', decision)).error).toMatch(/several worktrees/);
  expect((await call('new', { ...decision, dir: temporaryFolder() })).error).toMatch(
    /not a folder of this project/,
  );
});

test('init writes three files, and a phase brings its own at its first use', async () => {
  const folder = temporaryFolder();
  git(folder, 'init', '-qb', 'main');
  const files = () => git(folder, 'ls-files', '--others').split('\n');

  await pulse(folder, 'init', '--name', 'Meterbook');
  expect(files()).toEqual([
    'AGENTS.md',
    '_devprocess/context/.pulse.json',
    '_devprocess/context/10_backlog.md',
  ]);

  const { stderr } = await pulse(folder, 'gate', 'analysis');
  expect(stderr).toContain('Created _devprocess/analysis/BA-meterbook.md');
  expect(files()).toContain('.claude/skills/pulse-analysis/SKILL.md');
  expect(files()).toHaveLength(6);
});

test.each([
  [
    'Husky',
    { '.husky/_/h': '', '.husky/_/commit-msg': '' },
    'Add this line to .husky/commit-msg: formicary pulse git-hook',
  ],
  ['Lefthook', { 'lefthook.yml': '' }, 'pulse git-hook commit-msg {1}'],
])(
  'under %s, init names the file that the team edits, and writes no hook',
  async (manager, files, advice) => {
    const folder = await repository(files);
    if (manager === 'Husky') git(folder, 'config', 'core.hooksPath', '.husky/_');

    const steps = await (await at(folder)).init({ hooks: ['formicary'] });

    expect(steps.map((step) => step.advice).join('\n')).toContain(advice);
    expect(steps.filter(({ action }) => action !== 'kept')).toEqual([]);
  },
);

test('a task is written in one line or piped in, and is found by its text', async () => {
  const folder = await repository();
  const input = '\uFEFF# Export the year\r\n\r\nLandlords want a spreadsheet.\r\n';

  await pulse(
    folder,
    'new',
    'task',
    'Round readings',
    '--criterion',
    'Two places, always',
    '--criterion',
    'No | bar',
  );
  await formicary(['pulse', 'new', 'task', '--description', '-'], { cwd: folder, input });
  const tree = await at(folder);
  await tree.idea('Spreadsheets by mail');

  expect((await tree.show('TASK-001')).criteria).toMatchObject([
    { text: 'Two places, always' },
    { text: 'No | bar' },
  ]);
  expect((await pulse(folder, 'show', 'task-2')).stdout).toMatch(
    /Export the year[\s\S]*Landlords want a spreadsheet/,
  );
  expect(JSON.parse((await pulse(folder, 'search', 'SPREADSHEETS', '--json')).stdout)).toMatchObject([
    { id: 'IDEA-001' },
    { id: 'TASK-002', excerpt: 'Landlords want a spreadsheet.' },
  ]);
  expect(await tree.search('spreadsheet tenants')).toEqual([]);
});
