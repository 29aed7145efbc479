import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, cpSync, mkdtempSync, realpathSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const bin = fileURLToPath(new URL('../../dist/bin.js', import.meta.url));

/** So that neither a missing identity nor anyone's own hooks or signing key play a part. */
const GIT_SETTINGS = {
  'user.name': 'Sample',
  'user.email': 'sample@example.com',
  'commit.gpgSign': 'false',
  'core.hooksPath': '.git/hooks',
};

/** A new git repository that holds the sample project, and the means to run the real command in it. */
export function newRepository() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'formicary-sample-')));
  // The sample keeps its data to itself, wherever the caller keeps theirs.
  const options = { cwd: folder, env: { ...process.env, FORMICARY_DIR: undefined } };
  const git = (...args) => execFileSync('git', args, { ...options, encoding: 'utf8' }).trimEnd();
  let running;

  cpSync(new URL('project', import.meta.url), folder, { recursive: true });
  git('init', '--quiet', '--initial-branch=main');
  for (const [name, value] of Object.entries(GIT_SETTINGS)) git('config', name, value);
  git('add', '--all');
  git('commit', '--quiet', '--message=Split a restaurant bill');

  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, async () => {
      if (running?.kill(signal)) await once(running, 'exit');
      process.exit(128 + constants.signals[signal]);
    });
  }

  return {
    folder,
    git,

    /** `output` is where its stdout and stderr go. */
    start(args, ...output) {
      running = spawn(process.execPath, [bin, ...args], { ...options, stdio: ['ignore', ...output] });
      return running;
    },

    turnSandboxOff() {
      appendFileSync(join(folder, 'formicary.yaml'), '  sandbox: off\n');
      git('commit', '--quiet', '--all', '--message=Run the agents unconfined');
    },
  };
}
