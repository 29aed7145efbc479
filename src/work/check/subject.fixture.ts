import { execFileSync, spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder, writeFiles } from '../../../test/support/folders.js';
import { Git } from '../../system/git.js';

export const isInstalled = (...command) => spawnSync(command[0], command.slice(1)).status === 0;

/**
 * A real repository with `main` and one `change` on top, in which null deletes a file. Its `test` really runs
 * the command on a copy of the commit.
 */
export function subjectOf(main, change, { command = 'true', prefix = '', ...rest } = {}) {
  const top = temporaryFolder(main);
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args], {
      cwd: top,
      encoding: 'utf8',
      env: { PATH: process.env.PATH },
    }).trim();

  function commit() {
    git('add', '-Af');
    git('commit', '-qm', 'A commit');
    return git('rev-parse', 'HEAD');
  }

  git('init', '-qb', 'main');
  const base = commit();
  for (const [path, text] of Object.entries(change)) {
    if (text === null) rmSync(join(top, path), { recursive: true });
    else writeFiles(top, { [path]: text });
  }

  async function test(name, commit) {
    const copy = temporaryFolder();
    const script = `git archive ${commit} | tar -xC "$0" && cd "$0/$1" && { ${command}\n} 2>&1`;
    const env = { ...process.env, npm_config_update_notifier: 'false' };
    const { status, stdout } = spawnSync('sh', ['-c', script, copy, prefix], {
      cwd: top,
      env,
      encoding: 'utf8',
    });
    return { name, command, commit, ok: status === 0, ...(status !== 0 && { failure: stdout.slice(-2000) }) };
  }

  return {
    git: new Git(top),
    prefix,
    base,
    commit: commit(),
    namedFiles: [],
    protect: undefined,
    testCommands: [command],
    reviewWords: [],
    test,
    ...rest,
  };
}
