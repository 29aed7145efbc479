import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HOST_NAMES } from '../../src/hosts/hosts.js';
import { temporaryFolder, writeFiles } from '../support/folders.js';
import { NO_WITHHOLDING, projectAt, temporaryProject, temporaryUser } from './project.fixture.js';
import { transcript } from './transcripts.fixture.js';

const TASK = 'Add a birthday field to the user schema';
const skills = (...names) => names.map((name) => ({ id: `skill:${name}`, kind: 'skill' }));
const ROUTE = skills('schema', 'docs');
const HINT = expect.stringContaining('skill:schema. After its result comes skill:docs');

const context = (hookEventName) => ({ hookSpecificOutput: { hookEventName, additionalContext: HINT } });
const replies = {
  'claude-code': context('UserPromptSubmit'),
  codex: context('UserPromptSubmit'),
  gemini: context('BeforeAgent'),
  copilot: { modifiedTransformedPrompt: expect.stringMatching(`^<now>noon</now>\n\n${TASK}\n\nTrails: `) },
};

const WRONG_TURN = [
  { command: 'yarn codegen', output: 'bash: line 1: yarn: command not found', exitCode: 127 },
  { command: 'pnpm codegen --all' },
];
const LESSONS = 'Lessons from earlier sessions here:\n- `yarn` is not found; `pnpm` worked.';

test.each(HOST_NAMES)('%s is given the lesson that it taught, and a route of skills', async (host) => {
  const project = temporaryProject();
  await project.work(host, 'first', 'Regenerate the client', ...WRONG_TURN);
  await project.work(host, 'second', 'Rename the billing tables', ...WRONG_TURN);

  const reply = await project.hook(host, 'start');
  expect((reply.hookSpecificOutput ?? reply).additionalContext).toBe(LESSONS);
  expect(await project.runs()).toMatchObject(Array(2).fill({ outcome: 'accepted', calls: [] }));

  await project.teach(TASK, ROUTE);
  expect(await project.hook(host, 'prompt', { prompt: TASK })).toEqual(replies[host]);
});

test('a person reads a lesson, dismisses it, restores it, and forgets a task that taught it', async () => {
  const project = temporaryProject();
  const lessons = (...words) => project.run(['trails', 'lessons', ...words]);
  const told = async () => (await project.hook('codex', 'start'))?.hookSpecificOutput.additionalContext;
  for (const session of ['a', 'b']) await project.work('codex', session, TASK, ...WRONG_TURN);

  expect((await lessons()).stdout).toContain(
    '- `yarn` is not found here. Use `pnpm`.\n    Failed in 2 sessions',
  );
  expect(await lessons('--dismiss', 'npm')).toMatchObject({ exitCode: 1 });
  await lessons('--dismiss', 'yarn');
  expect(await told()).toBeUndefined();

  await lessons('--restore', 'yarn');
  expect(await told()).toBe(LESSONS);

  const [{ id }] = await project.runs();
  await project.run(['trails', 'forget', id]);
  expect(await told()).toBeUndefined();
});

test('a host is told three lessons at most, none about a path that is there, and none while observing', async () => {
  const project = temporaryProject({ 'docs/a.md': '' });
  const output = ['a1', 'b1', 'c1', 'd1'].map((name) => `sh: 1: ${name}: not found`).join('\n');
  const calls = [
    { command: 'a1; b1; c1; d1', output },
    { command: 'cat docs/a.md', output: 'cat: docs/a.md: No such file or directory' },
  ];
  for (const session of ['a', 'b']) {
    for (const call of calls) await project.hook('codex', 'shell', { session, ...call });
  }

  const { additionalContext } = (await project.hook('codex', 'start')).hookSpecificOutput;
  expect(additionalContext.match(/`.+`/g)).toEqual(['`a1`', '`b1`', '`c1`']);

  writeFiles(project.root, { 'formicary.yaml': 'trails: { hints: { lessons: false } }' });
  expect(await project.hook('codex', 'start')).toBeUndefined();
});

test('a shell command is hinted only where a person has pinned it', async () => {
  const project = temporaryProject();
  await project.teach(TASK, [{ id: 'python repro.py' }, { id: 'pnpm test' }]);
  expect(await project.hook('codex', 'prompt', { prompt: TASK, session: 'a' })).toBeUndefined();

  await project.hook('codex', 'shell', { command: 'make dist' });
  await project.run(['trails', 'pin', 'release', 'make dist', '--when', 'Cut a release']);
  const reply = await project.hook('codex', 'prompt', { prompt: 'Cut a release', session: 'b' });
  expect(JSON.stringify(reply)).toContain('make dist');
});

test('no hint names a commit that nobody asked for, or goes round in a loop', async () => {
  const project = temporaryProject();
  const hint = async (prompt) =>
    JSON.stringify(await project.hook('codex', 'prompt', { prompt, session: prompt }));
  const [lint, fix] = skills('lint', 'fix');
  await project.teach('Tidy the parser', skills('format', 'commit'));
  await project.teach('Silence the linter warnings', [lint, fix, lint, fix]);

  expect((await hint('Tidy the parser')).match(/skill:\w+/g)).toEqual(['skill:format']);
  expect((await hint('Silence the linter warnings')).match(/skill:\w+/g)).toEqual([
    'skill:lint',
    'skill:fix',
  ]);
});

test('a task that the provider cuts off teaches nothing, unless it goes on', async () => {
  const project = temporaryProject();
  async function say(session, ...moments) {
    for (const [moment, details] of moments)
      await project.hook('claude-code', moment, { session, ...details });
  }
  const begun = [
    ['prompt', { prompt: TASK }],
    ['tool', { tool: 'Skill', input: { skill: 'schema' } }],
    ['fault'],
  ];

  await say('left', ...begun, ['end']);
  expect(await project.runs()).toEqual([]);

  await say('resumed', ...begun, ['prompt', { prompt: 'go on' }], ['answer'], ['end']);
  expect(await project.runs()).toMatchObject([
    { outcome: 'accepted', calls: [{ capability: 'skill:schema' }] },
  ]);
});

test('only a message that starts a task gets a hint, and the host’s own messages start none', async () => {
  const project = temporaryProject();
  await project.teach(TASK, ROUTE);
  const say = (prompt) => project.hook('claude-code', 'prompt', { prompt });

  expect(await say(`<task-notification>${TASK}</task-notification>`)).toBeUndefined();
  expect(await say(TASK)).toEqual(replies['claude-code']);
  expect(await say('go on')).toBeUndefined();
});

test('calls that return at once all count, even when they start the daemon', async () => {
  const project = temporaryProject();
  const tools = ['mcp__db__a', 'mcp__db__b', 'mcp__db__c'];

  await project.hook('codex', 'prompt', { prompt: TASK });
  rmSync(project.sockets()[0]);
  await Promise.all(tools.map((tool) => project.hook('codex', 'tool', { tool })));
  await project.hook('codex', 'end');

  const [{ calls }] = await project.runs();
  expect(calls.map(({ capability }) => capability).sort()).toEqual(tools);
});

test('a task’s tokens are read from the transcript, without those of the tasks before it', async () => {
  const project = temporaryProject();
  const file = join(project.env.HOME, 'one.jsonl');
  const turns = [{ prompt: 'Say hello' }, { prompt: TASK, calls: [{ command: 'make' }] }];
  writeFileSync(file, transcript('claude-code', { cwd: project.root }, turns));

  await project.hook('claude-code', 'prompt', { prompt: TASK });
  await project.hook('claude-code', 'shell', { command: 'make' });
  await project.hook('claude-code', 'answer', { transcript: file });
  await project.hook('claude-code', 'end');

  expect(await project.runs()).toMatchObject([{ tokens: 220 }]);
});

test('two worktrees share all, and two projects of one name share nothing', async () => {
  const user = temporaryUser();
  const folder = temporaryFolder({
    'a/app/formicary.yaml': NO_WITHHOLDING,
    'b/app/formicary.yaml': NO_WITHHOLDING,
  });
  const [main, namesake, worktree] = ['a/app', 'b/app', 'branch'].map((path) =>
    projectAt(join(folder, path), user),
  );

  await main.git('init');
  await main.git('add', '.');
  await main.git('commit', '-m', 'Start');
  await main.git('worktree', 'add', worktree.root);
  await main.teach(TASK, ROUTE);

  expect(await worktree.hook('codex', 'prompt', { prompt: TASK })).toEqual(replies.codex);
  expect(await namesake.hook('codex', 'prompt', { prompt: TASK })).toBeUndefined();
  await worktree.hook('codex', 'shell', { command: 'make' });
  await main.hook('codex', 'end');

  expect(await main.runs()).toHaveLength(4);
  expect(await namesake.runs()).toEqual([]);
  expect(user.sockets()).toHaveLength(2);
});

test('a hint names an MCP tool or a skill only while the host has it', async () => {
  const project = temporaryProject({ '.mcp.json': '{"mcpServers":{"tracker":{"command":"tracker"}}}' });
  const skill = { id: 'skill:release', kind: 'skill', description: 'Cuts a release' };
  writeFiles(project.root, { '.claude/skills/release/SKILL.md': '---\ndescription: Cuts a release\n---\n' });
  await project.teach('Read the open ticket', [{ id: 'mcp__tracker__get_ticket', kind: 'mcp' }]);
  await project.teach('Cut a release', [skill]);
  const hint = async (host, prompt, session) =>
    JSON.stringify((await project.hook(host, 'prompt', { prompt, session })) ?? '');

  expect(await hint('claude-code', 'Read the open ticket', 'a')).toContain('mcp__tracker__get_ticket');
  expect(await hint('codex', 'Read the open ticket', 'b')).not.toContain('tracker');
  expect(await hint('claude-code', 'Cut a release', 'c')).toContain('skill:release');

  rmSync(join(project.root, '.claude'), { recursive: true });
  await project.hook('claude-code', 'start', { session: 'd' });
  expect(await hint('claude-code', 'Cut a release', 'd')).not.toContain('skill:release');
});

test('a change of settings applies to the next prompt', async () => {
  const project = temporaryProject();
  await project.teach(TASK, ROUTE);
  expect(await project.hook('codex', 'prompt', { prompt: TASK, session: 'a' })).toEqual(replies.codex);

  writeFiles(project.root, { 'formicary.yaml': 'trails: { hints: { mode: observe } }' });
  expect(await project.hook('codex', 'prompt', { prompt: TASK, session: 'b' })).toBeUndefined();
});

test('Claude Code’s hook stays out when Copilot runs it', async () => {
  const project = temporaryProject({}, { COPILOT_PROJECT_DIR: '.' });
  await project.teach(TASK, ROUTE);

  expect(await project.hook('claude-code', 'prompt', { prompt: TASK })).toBeUndefined();
  expect(await project.hook('copilot', 'prompt', { prompt: TASK })).toEqual(replies.copilot);
});

test('a host that the council runs is left to the council', async () => {
  const project = temporaryProject({}, { FORMICARY_COUNCIL: '1' });
  await project.teach(TASK, ROUTE);

  expect(await project.hook('codex', 'prompt', { prompt: TASK })).toBeUndefined();
  expect(project.sockets()).toEqual([]);
});

test('a token in a prompt, an argument, an output or a broken event is stored nowhere', async () => {
  const project = temporaryProject();
  const token = `ghp_${'a1B2c3'.repeat(6)}`;

  await project.work(
    'claude-code',
    'one',
    `Publish the parser with ${token}`,
    { command: `KEY=${token} npm publish --otp ${token}; ${token}`, output: `${token}: command not found` },
    { command: `make dist --key=${token}`, output: `unknown option '--key=${token}'`, exitCode: 2 },
    { command: `cat keys/${token}`, output: `cat: keys/${token}: No such file or directory`, exitCode: 1 },
    { tool: 'mcp__vault__open', input: { key: token, [token]: 1 }, output: token },
    { tool: 'Skill', input: { skill: token } },
  );
  const broken = await project.run(['hook', 'claude-code'], { input: `{"prompt": ${token}` });

  expect(project.stored()).toContain('make dist --key');
  expect(project.stored() + broken.stderr).not.toContain(token);
});
