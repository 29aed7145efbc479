import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { bareEnvironment, checkout, formicary } from '../../test/support/command.js';
import { temporaryFolder } from '../../test/support/folders.js';
import { locateProject } from '../system/locate.js';
import { clusterOptionsFor } from './cluster-settings.js';

const etcd = 'etcd: { endpoints: ["http://etcd.invalid:2379/"] }';
const postgres = 'postgres: { url: "postgres://app@db.invalid/app" }';

function optionsFrom(...lines) {
  const folder = temporaryFolder({ 'formicary.yaml': ['cluster:', ...lines].join('\n  ') });
  return clusterOptionsFor(locateProject(folder, {}));
}

test('a cluster needs both stores, and by default signs with the key of the embedded store', () => {
  expect(optionsFrom(postgres)).toBeUndefined();
  expect(optionsFrom(etcd, postgres)).toMatchObject({
    etcd: { endpoints: ['http://etcd.invalid:2379'] },
    keyFile: expect.stringMatching(/\.formicary\/council\.db\.key$/),
  });
});

test.each([
  [[etcd], /Set postgres too/],
  [
    [etcd, 'postgres: { url: "postgres://app:hunter2@db.invalid/app" }'],
    /^(?!.*hunter2).*Keep the password out/,
  ],
  [[etcd, 'postgres: { url: "mysql://db.invalid/app" }'], /:3: .*starts with postgres:\/\//],
  [[etcd, 'postgres: { urlEnv: NO_SUCH_VARIABLE }'], /NO_SUCH_VARIABLE, which is not set/],
  [[etcd, 'postgres: { urlEnv: PATH }'], /PATH holds no PostgreSQL address/],
  [['etcd: { endpoints: ["http://etcd.invalid"], tls: {} }', postgres], /start every endpoint with https/],
  [['etcd: { endpoints: ["http://etcd.invalid"], user: app }', postgres], /both user and passwordEnv/],
  [['etcd: { endpoints: ["etcd.invalid:2379"] }', postgres], /:2: .*starts with http/],
])('%j is refused with its remedy', (lines, message) => {
  expect(() => optionsFrom(...lines)).toThrow(message);
});

test('a project without a cluster loads neither etcd3 nor pg', async () => {
  const cwd = temporaryFolder({
    'formicary.yaml': 'agents: []',
    'loaded.cjs': "process.on('exit', () => console.log(Object.keys(require.cache).join('\\n')));",
  });
  const env = { NODE_OPTIONS: `--require=${join(cwd, 'loaded.cjs')}` };

  for (const args of [['resume'], ['token', 'list']]) {
    const { stdout, exitCode } = await formicary(args, { cwd, env });

    expect([exitCode, stdout]).toEqual([0, expect.stringContaining('sqlite')]);
    expect(stdout).not.toMatch(/node_modules\/(pg|etcd3)\//);
  }
});

test.each([
  ['etcd3', ['cluster', 'status'], [etcd, postgres]],
  ['etcd3', ['tasks'], [etcd, postgres]],
  ['pg', ['trails', 'log'], [postgres]],
])('without the package %s, %j gives the install command', async (name, args, lines) => {
  const cwd = temporaryFolder({ 'formicary.yaml': ['cluster:', ...lines].join('\n  ') });
  const { stderr, exitCode } = await execa(process.execPath, [plainInstall(), ...args], {
    ...{ cwd, env: bareEnvironment(), extendEnv: false, reject: false },
  });

  expect(stderr).toContain(`The package ${name} is not installed`);
  expect(stderr).toContain('npm install pg etcd3');
  expect(exitCode).toBe(2);
});

/** The built command, beside its dependencies and no peer. */
function plainInstall() {
  const folder = temporaryFolder();
  for (const part of ['package.json', 'dist'])
    cpSync(join(checkout, part), join(folder, part), { recursive: true });

  for (const name of Object.keys(
    JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')).dependencies,
  )) {
    mkdirSync(dirname(join(folder, 'node_modules', name)), { recursive: true });
    symlinkSync(join(checkout, 'node_modules', name), join(folder, 'node_modules', name));
  }
  return join(folder, 'dist/bin.js');
}
