import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { installedHooks } from '../../src/hosts/hook-settings.js';
import { HOST_NAMES, hosts } from '../../src/hosts/hosts.js';
import { claim } from '../../src/pulse/work/claims.js';
import { openWorkspace } from '../../src/pulse/workspace.js';
import { bareEnvironment } from '../support/command.js';
import { writeFiles } from '../support/folders.js';
import { payloads } from './payloads.fixture.js';
import { temporaryProject } from './project.fixture.js';

const BACKLOG = {
  '_devprocess/context/BACKLOG.md':
    '| ID | Title | Status |\n|---|---|---|\n| FEAT-01-01 | Export | Ready |\n',
};
const REFUSE = { 'formicary.yaml': 'pulse: { unclaimedEdits: refuse }' };
const REASON = expect.stringContaining('No backlog item is claimed for this edit of src/a.ts');

const denial = { permissionDecision: 'deny', permissionDecisionReason: REASON };
const warning = (hookEventName) => ({
  systemMessage: REASON,
  hookSpecificOutput: { hookEventName, additionalContext: REASON },
});
const standard = {
  warning: warning('PreToolUse'),
  refusal: { hookSpecificOutput: { hookEventName: 'PreToolUse', ...denial } },
};
const replies = {
  'claude-code': standard,
  codex: standard,
  gemini: { warning: warning('BeforeTool'), refusal: { decision: 'deny', reason: REASON } },
  copilot: { warning: { additionalContext: REASON }, refusal: denial },
};

/** Connects `host`, and gives a way to run the command that its settings then hold for a moment. */
async function connected(project, host) {
  await project.run(['connect', host, '--yes']);
  const hooks = installedHooks(readFileSync(join(project.root, hosts[host].hookFile.project), 'utf8'));

  return async (moment, details) => {
    const { command } = hooks.find(({ event }) => hosts[host].events[event] === moment);
    const input = JSON.stringify(payloads[host][moment]({ session: 'one', cwd: project.root, ...details }));
    const options = { input, cwd: project.root, env: bareEnvironment(project.env), extendEnv: false };

    const { stdout } = await execa('sh', ['-c', command], options);
    return stdout ? JSON.parse(stdout) : undefined;
  };
}

test.each(HOST_NAMES)(
  'connected, %s hears of the backlog, and is warned or refused without a claim',
  async (host) => {
    const project = temporaryProject(BACKLOG);
    const fire = await connected(project, host);

    const start = await fire('start');
    expect((start.hookSpecificOutput ?? start).additionalContext).toContain('FEAT-01-01 "Export"');
    expect(await fire('edit', { file: 'src/a.ts' })).toEqual(replies[host].warning);

    writeFiles(project.root, REFUSE);
    expect(await fire('edit', { file: 'src/a.ts' })).toEqual(replies[host].refusal);
  },
);

test('an edit passes in silence once an item is claimed', async () => {
  const project = temporaryProject({ ...BACKLOG, ...REFUSE });
  await project.git('init');
  await project.git('config', 'user.name', 'test');
  expect(await project.hook('claude-code', 'edit', { file: 'src/a.ts' })).toEqual(standard.refusal);

  await claim(await openWorkspace({ dir: project.root }), 'FEAT-01-01', {});
  expect(await project.hook('claude-code', 'edit', { file: 'src/a.ts' })).toBeUndefined();
});

test('Gemini’s model gets the warning with the edit’s result', async () => {
  const project = temporaryProject(BACKLOG);

  expect(await project.hook('gemini', 'tool', { tool: 'replace', input: { file_path: 'src/a.ts' } })).toEqual(
    {
      hookSpecificOutput: { hookEventName: 'AfterTool', additionalContext: REASON },
    },
  );
});

test('pulse speaks when the store of trails is broken, and is silent where there is no backlog', async () => {
  const project = temporaryProject({ '.formicary/trails.db': 'not a database '.repeat(100) });

  expect(await project.hook('codex', 'start')).toBeUndefined();
  expect(await project.hook('codex', 'edit', { file: 'src/a.ts' })).toBeUndefined();

  writeFiles(project.root, BACKLOG);
  expect(await project.hook('codex', 'start')).toBeDefined();
  expect(await project.hook('codex', 'edit', { file: 'src/a.ts' })).toEqual(standard.warning);
});
