import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, vi } from 'vitest';
import { openTrails } from '../../src/app/open-trails.js';
import { ask, VERSION } from '../../src/hosts/socket.js';
import { sqliteTrailStore } from '../../src/stores/sqlite/trail-store.js';
import { streams } from '../../src/trails/facts.js';
import { bareEnvironment, formicary } from '../support/command.js';
import { temporaryFolder } from '../support/folders.js';
import { payloads } from './payloads.fixture.js';

export const NO_WITHHOLDING = 'trails: { hints: { withhold: 0 } }\n';

/** A user with a home and a temporary folder of their own. Their daemons are stopped when the test ends. */
export function temporaryUser(extra = {}) {
  const env = {
    HOME: temporaryFolder(),
    TMPDIR: temporaryFolder(),
    FORMICARY_HOOK_TIMEOUT_MS: '60000',
    ...extra,
  };
  const socketFolder = join(env.TMPDIR, `formicary-${process.getuid()}`);
  const sockets = () =>
    readdirSync(env.TMPDIR, { recursive: true })
      .filter((name) => name.endsWith('.sock'))
      .map((name) => join(env.TMPDIR, name));

  onTestFinished(() => Promise.all(sockets().map((socket) => ask(socket, { version: VERSION, stop: true }))));
  return { env, socketFolder, sockets };
}

/** A project, with the ways that a user and a host act in it. */
export function projectAt(root, user = temporaryUser()) {
  const run = (words, options = {}) =>
    formicary(words, { cwd: root, ...options, env: { ...user.env, ...options.env } });
  const store = join(root, '.formicary/trails.db');

  /** Sends one event as `host` would, and gives what the hook printed. */
  async function hook(host, moment, details = {}) {
    const input = JSON.stringify(payloads[host][moment]({ session: 'one', cwd: root, ...details }));
    const { exitCode, stdout } = await run(['hook', host], { input });

    expect(exitCode).toBe(0);
    return stdout ? JSON.parse(stdout) : undefined;
  }

  return {
    ...user,
    root,
    store,
    run,
    hook,
    git: (...words) =>
      execa('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...words], {
        cwd: root,
        env: bareEnvironment(user.env),
        extendEnv: false,
      }),

    /** A whole session of one task. */
    async work(host, session, prompt, ...calls) {
      await hook(host, 'prompt', { session, prompt });
      for (const call of calls) await hook(host, call.tool ? 'tool' : 'shell', { session, ...call });
      await hook(host, 'answer', { session });
      await hook(host, 'end', { session });
    },

    /** Three accepted tasks, put straight into the store. */
    async teach(task, capabilities) {
      const trails = await openTrails({ path: store });
      const calls = capabilities.map(({ id }) => ({ capability: id, ok: true }));

      await trails.register([...new Set(capabilities)]);
      await trails.recordMany(
        [1, 2, 3].map((each) => ({ id: `${task} ${each}`, task, calls, outcome: 'accepted' })),
      );
      await trails.close();
    },

    async runs() {
      const opened = sqliteTrailStore({ path: store });
      const entries = await opened.read({ stream: streams.runs() }).finally(() => opened.close());
      return entries.flatMap(({ fact }) => fact.run ?? []);
    },

    async doctor() {
      const { exitCode, stdout } = await run(['doctor', '--json']);
      const ills = JSON.parse(stdout).findings.filter(({ status }) => status !== 'ok');
      return { exitCode, said: ills.map(({ status, message }) => `${status}: ${message}`).join('\n') };
    },

    /** Every byte that Formicary has written for the project. */
    stored: () =>
      readdirSync(join(root, '.formicary'))
        .map((name) => readFileSync(join(root, '.formicary', name), 'latin1'))
        .join(''),
  };
}

export function temporaryProject(files = {}, env = {}) {
  return projectAt(temporaryFolder({ 'formicary.yaml': NO_WITHHOLDING, ...files }), temporaryUser(env));
}

export function eventually(check) {
  return vi.waitFor(check, { timeout: 60_000, interval: 25 });
}
