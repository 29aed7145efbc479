import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HOST_NAMES } from '../../src/hosts/hosts.js';
import { temporaryFolder, writeFiles } from '../support/folders.js';
import { NO_WITHHOLDING, projectAt, temporaryProject, temporaryUser } from './project.fixture.js';
import { transcript } from './transcripts.fixture.js';

const TASK = 'Add a birthday field to the user schema';
const ROUTE = [{ id: 'pnpm codegen' }, { id: 'pnpm test' }];
const HINT = expect.stringContaining('pnpm codegen → pnpm test');

const context = (hookEventName) => ({ hookSpecificOutput: { hookEventName, additionalContext: HINT } });
const replies = {
  'claude-code': context('UserPromptSubmit'),
  codex: context('UserPromptSubmit'),
  gemini: context('BeforeAgent'),
  copilot: { modifiedTransformedPrompt: expect.stringMatching(`^<now>noon</now>\n\n${TASK}\n\nTrails: `) },
};

test.each(HOST_NAMES)('%s is given the route that it taught, without its wrong turn', async (host) => {
  const project = temporaryProject();

  await project.work(
    host,
    'first',
    TASK,
    { command: 'yarn codegen', output: 'bash: line 1: yarn: command not found', exitCode: 127 },
    { command: 'cd api && pnpm codegen --all' },
    { command: 'pnpm test', output: '1 failed', exitCode: 1 },
  );

  const [{ calls, outcome }] = await project.runs();
  expect(outcome).toBe('accepted');
  expect(calls).toEqual([
    { capability: 'yarn codegen', ok: false },
    { capability: 'pnpm codegen', ok: true },
    { capability: 'pnpm test', ok: true },
  ]);

  await project.teach(TASK, ROUTE);
  expect(await project.hook(host, 'prompt', { prompt: TASK })).toEqual(replies[host]);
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
  const commands = ['make a', 'make b', 'make c'];

  await project.hook('codex', 'prompt', { prompt: TASK });
  rmSync(project.sockets()[0]);
  await Promise.all(commands.map((command) => project.hook('codex', 'shell', { command })));
  await project.hook('codex', 'end');

  const [{ calls }] = await project.runs();
  expect(calls.map(({ capability }) => capability).sort()).toEqual(commands);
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
    { tool: 'mcp__vault__open', input: { key: token, [token]: 1 }, output: token },
    { tool: 'Skill', input: { skill: token } },
  );
  const broken = await project.run(['hook', 'claude-code'], { input: `{"prompt": ${token}` });

  expect(project.stored()).toContain('npm publish');
  expect(project.stored() + broken.stderr).not.toContain(token);
});
