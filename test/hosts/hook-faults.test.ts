import { chmodSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ask, VERSION } from '../../src/hosts/socket.js';
import { writeFiles } from '../support/folders.js';
import { eventually, temporaryProject } from './project.fixture.js';

const TASK = 'Add a birthday field to the user schema';
const SILENT = { exitCode: 0, stdout: '' };

async function warmProject(env = {}) {
  const project = temporaryProject({}, env);
  await project.teach(TASK, [{ id: 'skill:schema', kind: 'skill' }]);

  let sessions = 0;
  return {
    ...project,
    prompt: () => project.hook('claude-code', 'prompt', { prompt: TASK, session: `${sessions++}` }),
  };
}

describe('the hook exits 0 with no hint, and doctor names the cause', () => {
  test('when the store is locked, and no longer', async () => {
    const project = await warmProject();
    const other = new DatabaseSync(project.store);
    onTestFinished(() => other.close());
    other.exec('BEGIN IMMEDIATE');

    expect(await project.prompt()).toBeUndefined();
    expect(await project.doctor()).toEqual({
      exitCode: 1,
      said: expect.stringMatching(/problem: .* is locked/),
    });

    other.exec('ROLLBACK');
    expect(await project.prompt()).toBeDefined();
  });

  test('when the store is corrupt, and it is left as it is', async () => {
    const project = temporaryProject({ '.formicary/trails.db': 'not a database '.repeat(1000) });

    expect(await project.hook('codex', 'prompt', { prompt: TASK })).toBeUndefined();
    expect(await project.doctor()).toEqual({
      exitCode: 1,
      said: expect.stringMatching(/problem: .* is damaged/),
    });
    expect(statSync(project.store).size).toBe(15_000);
  });

  test('when the store goes from under a running daemon', async () => {
    const project = await warmProject();
    expect(await project.prompt()).toBeDefined();
    rmSync(project.store);

    expect((await project.doctor()).said).toMatch(/trails.db is missing/);
    expect(await project.prompt()).toBeUndefined();
    expect((await project.doctor()).said).toMatch(/trails.db was gone/);
  });

  test('when the settings are wrong', async () => {
    const project = await warmProject();
    writeFiles(project.root, { 'formicary.yaml': 'trails:\n  hint: {}' });

    expect(await project.prompt()).toBeUndefined();
    expect((await project.doctor()).said).toMatch(/problem: formicary.yaml:2: .* Did you mean "hints"/);
  });

  test.each([
    ['is cut short', ['claude-code'], '{"hook_event_name":"UserPromptSubmit","pro', /cut short/],
    ['is no event', ['claude-code'], '[]', /no valid content/],
    ['names no host', ['claud-code', '--what'], '{}', /Did you mean "claude-code"/],
  ])('when its input %s', async (_, words, input, cause) => {
    const project = temporaryProject();

    expect(await project.run(['hook', ...words], { input })).toMatchObject(SILENT);
    expect((await project.doctor()).said).toMatch(cause);
  });

  test('when its input never ends', async () => {
    const project = temporaryProject({}, { FORMICARY_HOOK_TIMEOUT_MS: '100' });

    expect(await project.run(['hook', 'codex'], { input: new PassThrough() })).toMatchObject(SILENT);
    expect((await project.doctor()).said).toMatch(/gave up waiting for the end of its input/);
  });

  test('when others could reach the socket', async () => {
    const project = await warmProject();
    mkdirSync(project.socketFolder);
    chmodSync(project.socketFolder, 0o777);

    expect(await project.prompt()).toBeUndefined();
    expect((await project.doctor()).said).toMatch(/problem: .* is not private to you/);
  });
});

describe('the daemon', () => {
  const pidOf = async (project) => (await ask(project.sockets()[0], { version: VERSION })).pid;

  test('listens in a private folder, and leaves when idle', async () => {
    const project = await warmProject({ FORMICARY_DAEMON_IDLE_MS: '1000' });
    await project.prompt();

    expect(statSync(project.socketFolder).mode & 0o777).toBe(0o700);
    await eventually(() => expect(project.sockets()).toEqual([]));
  });

  test('is not waited for when it hangs, and loses no open task when it is killed', async () => {
    const project = await warmProject();
    await project.hook('codex', 'prompt', { prompt: 'Tidy the build' });
    await project.hook('codex', 'tool', { tool: 'mcp__build__tidy' });
    const pid = await pidOf(project);

    process.kill(pid, 'SIGSTOP');
    const impatient = { input: '{}', env: { FORMICARY_HOOK_TIMEOUT_MS: '200' } };
    const result = await project
      .run(['hook', 'codex'], impatient)
      .finally(() => process.kill(pid, 'SIGKILL'));
    expect(result).toMatchObject(SILENT);

    await project.hook('codex', 'end');
    expect((await project.runs()).at(-1).calls).toEqual([{ capability: 'mcp__build__tidy', ok: true }]);
  });

  test('refuses a hook of another version, and makes way for that version’s own', async () => {
    const project = await warmProject();
    await project.prompt();
    const event = { host: 'codex', cwd: project.root, payload: {} };

    expect(await ask(project.sockets()[0], { version: '0.0.0', event })).toEqual({ kind: 'other-version' });
    expect(project.sockets()).toEqual([]);
    expect(await project.prompt()).toBeDefined();
  });
});
