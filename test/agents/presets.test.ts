import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { formicary } from '../support/command.js';
import { temporaryFolder } from '../support/folders.js';
import { ask, claudeCall, claudeResult, codexItem, geminiCall, scriptedHost } from './scripted-host.js';

// Each scripted host runs the tests, which are red, then an unknown command, then is denied a third.
// The lines have the shapes that the real programs print; real/ runs those.
const CALLS = [
  ['npm test', '1 failing', 1],
  ['yarnn codegen', 'bash: line 1: yarnn: command not found', 127],
];

const outputs = {
  'claude-code': [
    ...CALLS.flatMap(([command, text, code]) =>
      claudeCall(command, 'Bash', { command }, `Exit code ${code}\n${text}`),
    ),
    ...claudeCall('no', 'Bash', { command: 'npm publish' }, 'This command requires approval'),
    { type: 'assistant', message: { content: [{ type: 'text', text: 'Mended.' }] } },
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

test.each(Object.keys(outputs))('%s gives its answer, its cost and the same trail ids', async (preset) => {
  const host = scriptedHost(['A banner', { type: 'something new' }, ...outputs[preset]]);
  const usdPerMillionTokens = { input: 100, cachedInput: 50, output: 1800 };
  const { events, ...result } = await ask(preset, host, { command: { usdPerMillionTokens } });

  expect(result).toEqual({
    output: 'Done.',
    costUsd: 0.25,
    tokens: 1100,
    calls: [
      { capability: 'npm test', ok: true },
      { capability: 'yarnn', ok: false },
    ],
  });
  expect(events).toContainEqual({ kind: 'text', text: preset === 'claude-code' ? 'Mended.' : 'Looking.' });
  expect(events).toContainEqual({
    kind: 'tool',
    name: expect.any(String),
    detail: expect.stringContaining('npm test'),
  });
  expect(events.at(-1)).toEqual({ kind: 'usage', costUsd: 0.25, tokens: 1100, isEstimate: false });
});

test.each([
  ['claude-code', /--resume earlier\n.*messages\n$/],
  ['codex', /--cd \S+ resume earlier -\n--json -\n$/],
])('%s starts a new conversation where it cannot resume the old one', async (preset, args) => {
  const host = scriptedHost(outputs[preset], { before: 'case "$*" in *earlier*) exit 1;; esac' });

  expect(await ask(preset, host, { conversation: 'earlier' })).toMatchObject({ output: 'Done.' });
  expect(readFileSync(join(host.folder, 'args'), 'utf8')).toMatch(args);
  expect(readFileSync(join(host.folder, 'prompt'), 'utf8')).toBe('Mend the parser');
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
  [
    'codex',
    [
      codexItem({
        type: 'command_execution',
        command: 'ls',
        aggregated_output: 'bwrap: No permissions',
        exit_code: 1,
      }),
      ...outputs.codex.slice(-2),
    ],
    0,
    'sandbox could not start',
    true,
  ],
  ['gemini', [], 55, 'exited with 55', true],
])(
  'a failure of %s names its cause, and whether the set-up is at fault (%#)',
  async (preset, lines, exit, cause, setupFault) => {
    expect(await ask(preset, scriptedHost(lines, { exit }))).toMatchObject({
      message: expect.stringContaining(cause),
      setupFault,
    });
  },
);

test('a preset teaches trails the command that cannot run, and a later leader gets the lesson', async () => {
  const { folder, run } = scriptedHost(outputs.codex);
  const agents = [{ id: 'codex', command: { preset: 'codex', run } }];
  const settings = { agents, policy: { quorum: { default: 'none' } }, trails: { hints: { withhold: 0 } } };
  const cwd = temporaryFolder({ 'formicary.yaml': stringify(settings) });

  for (const field of ['birthday', 'country', 'timezone']) {
    await formicary(['run', `Add a ${field} field to the user schema`], { cwd });
  }

  expect(readFileSync(join(folder, 'prompt'), 'utf8')).toMatch(/`yarnn` is not found/);
});
