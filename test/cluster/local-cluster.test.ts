import { existsSync } from 'node:fs';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { bareEnvironment, checkout } from '../support/command.js';
import { temporaryFolder } from '../support/folders.js';
import { eventually } from './stores.js';

const startLocally = (env) =>
  execa(process.execPath, ['deploy/local-cluster.js'], {
    cwd: checkout,
    env,
    extendEnv: false,
    reject: false,
  });

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test('npm run cluster starts seven programs, its printed commands work, and Ctrl-C leaves nothing', async () => {
  const launcher = startLocally(bareEnvironment());
  onTestFinished(() => launcher.kill('SIGINT') && launcher);

  let printed = '';
  launcher.stdout.on('data', (chunk) => (printed += chunk));
  await eventually(() => printed).toContain('Ctrl-C');

  const commands = printed.slice(printed.indexOf('  cd '), printed.indexOf('\nLogs'));
  const { stdout } = await execa('bash', ['-ec', commands], { env: bareEnvironment(), extendEnv: false });
  const pids = [...printed.matchAll(/pid (\d+)/g)].map(([, pid]) => Number(pid));

  expect(stdout).toContain('first: Say hello');
  expect(stdout).toContain('The cluster is healthy.');
  expect(pids.filter(isAlive)).toHaveLength(7);

  launcher.kill('SIGINT');
  await launcher;

  expect(pids.filter(isAlive)).toEqual([]);
  expect(existsSync(printed.match(/Logs are in (\S+)\./)[1])).toBe(false);
});

test('it says how to install a program that is missing', async () => {
  const { exitCode, stderr } = await startLocally({ PATH: temporaryFolder() });

  expect(stderr).toContain('etcd is not on the PATH.\n  Debian, Ubuntu: apt-get install etcd-server');
  expect(exitCode).toBe(2);
});
