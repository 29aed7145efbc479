import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { createClient } from '../../src/entries/client.js';
import { formicary } from '../support/command.js';
import { task } from '../support/council.js';
import { heldWorker, newProject, patiently, served, serveFolder } from './served.js';

async function serveCommand(cwd, ...args) {
  const child = formicary(['serve', '--port', '0', '--json', ...args], { cwd });
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await child;
  });

  const [line] = await once(createInterface(child.stdout), 'line');
  const greeting = JSON.parse(line);
  return { ...greeting, child, api: createClient(greeting) };
}

describe('formicary serve', () => {
  it('prints a link once, keeps only its hash, and makes a new one when asked', async () => {
    const cwd = await newProject();
    const first = await serveCommand(cwd);

    expect(first.link).toBe(`${first.url}/#token=${first.token}`);
    expect(first.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
    expect(await first.api.me()).toMatchObject({ name: 'owner', role: 'operator' });

    const data = join(cwd, '.formicary');
    const files = readdirSync(data).filter((name) => name.startsWith('tokens'));
    expect(files.map((name) => readFileSync(join(data, name), 'latin1')).join()).not.toContain(first.token);

    expect((await serveCommand(cwd)).link).toBeUndefined();
    expect(await (await serveCommand(cwd, '--new-link')).api.me()).toMatchObject({ name: 'owner' });
    await expect(first.api.me()).rejects.toMatchObject({ status: 401 });
  });

  it('drains on SIGTERM: it takes nothing new, and answers those who wait', async () => {
    const { agent, finish } = heldWorker();
    const { api, child, url } = await serveCommand(
      await newProject({ agents: [agent], settings: { server: { drainSeconds: 100 } } }),
    );

    const waiting = api.submit({ ...task(), wait: true });
    await vi.waitFor(() => api.task({ taskId: 't1' }), patiently);
    child.kill('SIGTERM');

    await vi.waitFor(async () => expect((await fetch(`${url}/readyz`)).status).toBe(503), patiently);
    await expect(api.submit(task('t2'))).rejects.toMatchObject({ status: 503, code: 'draining' });

    finish();
    expect(await waiting).toMatchObject({ status: 'committed' });

    const { exitCode, stderr } = await child;
    expect(exitCode).toBe(0);
    expect(JSON.parse(stderr.split('\n').at(-1))).toMatchObject({ msg: 'stopped', unfinished: [] });
  });

  it('takes over the tasks of a server that is killed', async () => {
    const { agent, finish } = heldWorker();
    const cwd = await newProject({ agents: [agent] });
    const [doomed, heir] = await Promise.all([serveCommand(cwd), serveFolder(cwd)]);

    await doomed.api.submit(task());
    const waiting = createClient({ ...doomed, url: heir.url }).submit({ ...task(), wait: true });
    doomed.child.kill('SIGKILL');
    await doomed.child;
    finish();

    expect(await waiting).toMatchObject({ status: 'committed' });
  });

  it('leaves a task that outlasts the drain to the next start', async () => {
    const { agent, finish } = heldWorker();
    const first = await served({ agents: [agent] });
    const waiting = first.agent.submit({ ...task(), wait: true }).catch((error) => error);

    await vi.waitFor(() => first.agent.task({ taskId: 't1' }), patiently);
    await first.close();
    expect(await waiting).toMatchObject({ status: 503, code: 'draining' });

    finish();
    const { council } = (await serveFolder(first.folder)).services;
    await vi.waitFor(async () => expect((await council.decision('t1')).status).toBe('committed'), patiently);
  });

  it('says so when its port is taken', async () => {
    const { url, folder } = await served();
    const { exitCode, stderr } = await formicary(['serve', '--port', new URL(url).port], { cwd: folder });

    expect(exitCode).toBe(2);
    expect(stderr).toMatch(/cannot listen.*--port/);
  });
});

describe('formicary token', () => {
  it('makes, lists and revokes the tokens of a running server', async () => {
    const { url, folder } = await served();
    const token = (...args) => formicary(['token', ...args], { cwd: folder });

    const api = createClient({ url, token: (await token('create', 'CI', '--role', 'agent')).stdout });
    expect(await api.me()).toMatchObject({ name: 'ci', role: 'agent' });
    expect(await token('create', 'ci')).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('already'),
    });
    expect((await token('list')).stdout).toMatch(/^ci +agent/m);

    await token('revoke', 'Ci');
    await expect(api.me()).rejects.toMatchObject({ status: 401, code: 'token_needed' });
  });
});
