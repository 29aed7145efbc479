import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { commandAgent } from '../../src/entries/agents.js';
import { formicary } from '../support/command.js';
import { temporaryFolder } from '../support/folders.js';

// Each scripted host runs the tests, which are red, then an unknown command, then is denied a third.
// The lines have the shapes that the real programs print; real/ runs those.
const CALLS = [
  ['npm test', '1 failing', 1],
  ['yarnn codegen', 'bash: line 1: yarnn: command not found', 127],
];
const usage = { input_tokens: 400, cache_read_input_tokens: 600, output_tokens: 100 };

const claudeCall = (id, name, input, content) => [
  { type: 'assistant', message: { content: [{ type: 'tool_use', id, name, input }] } },
  { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: id, content, is_error: true }] } },
];
const claudeResult = (more) => ({
  type: 'result',
  subtype: 'success',
  is_error: false,
  result: 'Done.',
  total_cost_usd: 0.25,
  usage,
  ...more,
});
const geminiCall = (tool_id, tool_name, parameters, result) => [
  { type: 'tool_use', tool_id, tool_name, parameters },
  { type: 'tool_result', tool_id, ...result },
];
const codexItem = (item) => ({ type: 'item.completed', item });

const outputs = {
  'claude-code': [
    ...CALLS.flatMap(([command, text, code]) =>
      claudeCall(command, 'Bash', { command }, `Exit code ${code}\n${text}`),
    ),
    ...claudeCall('no', 'Bash', { command: 'npm publish' }, 'This command requires approval'),
    claudeResult({ permission_denials: [{ tool_name: 'Bash', tool_use_id: 'no' }] }),
  ],
  codex: [
    codexItem({ type: 'agent_message', text: 'Looking.' }),
    ...[...CALLS, ['npm publish', '', null]].map(([command, aggregated_output, exit_code]) =>
      codexItem({
        type: 'command_execution',
        command: `/bin/bash -c '${command}'`,
        aggregated_output,
        exit_code,
      }),
    ),
    codexItem({ type: 'agent_message', text: 'Done.' }),
    { type: 'turn.completed', usage: { input_tokens: 1000, cached_input_tokens: 600, output_tokens: 100 } },
  ],
  gemini: [
    { type: 'message', role: 'assistant', content: 'Looking.' },
    ...CALLS.flatMap(([command, output]) =>
      geminiCall(command, 'run_shell_command', { command }, { status: 'success', output }),
    ),
    ...geminiCall(
      'no',
      'run_shell_command',
      { command: 'npm publish' },
      { status: 'error', error: { type: 'policy_violation' } },
    ),
    ...['Do', 'ne.'].map((content) => ({ type: 'message', role: 'assistant', content })),
    { type: 'result', status: 'success', stats: { total_tokens: 1100, input_tokens: 1000, cached: 600 } },
  ],
};

/** A command line that prints `lines`, and keeps its prompt and arguments in its folder. */
function scriptedHost(lines, exit = 0) {
  const output = lines.map((line) => (typeof line === 'string' ? line : JSON.stringify(line))).join('\n');
  const folder = temporaryFolder({ output });
  return {
    folder,
    run: ['sh', '-c', `cd "$0"; cat > prompt; echo "$@" > args; cat output; exit ${exit}`, folder],
  };
}

function execute(preset, { run }, limitUsd) {
  const subtask = { id: 'work', capability: 'general', dependsOn: [] };
  const task = { id: 't', kind: 'task', description: 'Mend it', subtasks: [subtask] };
  const usdPerMillionTokens = { input: 100, cachedInput: 50, output: 1800 };

  return commandAgent({ id: 'host', command: { preset, run, usdPerMillionTokens } }).execute({
    ...{ task, subtask, attempt: 1, inputs: {}, feedback: [], idempotencyKey: 'k', limitUsd },
    signal: new AbortController().signal,
  });
}

test.each(Object.keys(outputs))('%s gives its answer, its cost and the same trail ids', async (preset) => {
  const host = scriptedHost(['A banner', { type: 'something new' }, ...outputs[preset]]);

  expect(await execute(preset, host)).toEqual({
    output: 'Done.',
    costUsd: 0.25,
    tokens: 1100,
    calls: [
      { capability: 'npm test', ok: true },
      { capability: 'yarnn', ok: false },
    ],
  });
});

test("Claude Code is given the request's limit as its own", async () => {
  const host = scriptedHost([claudeResult()]);
  await execute('claude-code', host, 1.5);

  expect(readFileSync(join(host.folder, 'args'), 'utf8')).toContain('--max-budget-usd 1.5');
});

const deniedWrite = claudeResult({ permission_denials: [{ tool_name: 'Write', tool_use_id: 'w' }] });

test.each([
  [
    'claude-code',
    [claudeResult({ is_error: true, result: 'Not logged in · Please run /login' })],
    1,
    'Not logged in',
    true,
  ],
  [
    'claude-code',
    [...claudeCall('w', 'Write', {}, 'Denied'), deniedWrite],
    0,
    'denied permission to edit',
    true,
  ],
  [
    'claude-code',
    [claudeResult({ is_error: true, subtype: 'error_max_turns', result: '' })],
    1,
    'error_max_turns',
    false,
  ],
  [
    'codex',
    [{ type: 'turn.failed', error: { message: 'You hit your usage limit.' } }],
    1,
    'usage limit',
    true,
  ],
  ['codex', ['Plain text'], 0, 'no result in the form of Codex', true],
  ['gemini', [], 55, 'exited with 55', true],
])(
  'a failure of %s names its cause, and whether the set-up is at fault (%#)',
  async (preset, lines, exit, cause, setupFault) => {
    await expect(execute(preset, scriptedHost(lines, exit))).rejects.toMatchObject({
      message: expect.stringContaining(cause),
      details: { setupFault },
    });
  },
);

test('a preset teaches trails its commands, and a later leader gets them as a hint', async () => {
  const { folder, run } = scriptedHost(outputs.codex);
  const agents = [{ id: 'codex', command: { preset: 'codex', run } }];
  const settings = { agents, policy: { quorum: { default: 'none' } }, trails: { hints: { withhold: 0 } } };
  const cwd = temporaryFolder({ 'formicary.yaml': stringify(settings) });

  for (const field of ['birthday', 'country', 'timezone']) {
    await formicary(['run', `Add a ${field} field to the user schema`], { cwd });
  }

  expect(readFileSync(join(folder, 'prompt'), 'utf8')).toMatch(/hint from similar tasks.*npm test/s);
});

function projectWithHosts(...programs) {
  const bin = temporaryFolder(Object.fromEntries(programs.map((name) => [name, '#!/bin/sh\nexit 9\n'])));
  for (const name of programs) chmodSync(join(bin, name), 0o755);

  const cwd = temporaryFolder({
    'package.json': '{ "scripts": { "test": "node --test" } }',
    'package-lock.json': '{}',
  });
  const run = (...args) => formicary(args, { cwd, env: { PATH: bin } });
  return { run, settings: () => parse(readFileSync(join(cwd, 'formicary.yaml'), 'utf8')) };
}

test('init adds the hosts that it finds only on consent, and shows their permissions first', async () => {
  const { run, settings } = projectWithHosts('claude', 'codex', 'gemini');

  const unasked = await run('init');
  expect(unasked.stderr).toContain('Claude Code may edit files in its folder, and run npm test.');
  expect(settings().agents).toMatchObject([{ id: 'echo' }]);

  await run('init', '--yes');
  expect(settings()).toMatchObject({
    policy: { quorum: { default: 'majority' } },
    work: { setup: 'npm ci' },
  });
  expect(settings().agents.map(({ command }) => command.preset)).toEqual(['claude-code', 'codex', 'gemini']);
  expect(JSON.stringify(settings())).not.toMatch(/danger|bypass|yolo|skip/i);
  expect((await run('agents')).exitCode).toBe(0);
});

test('with one agent, init sets a check and no quorum', async () => {
  const { run, settings } = projectWithHosts('codex');
  await run('init', '--yes');

  expect(settings()).toMatchObject({ check: ['npm', 'test'], policy: { quorum: { default: 'none' } } });
});
