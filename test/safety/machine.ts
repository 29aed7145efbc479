import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { openSandbox } from '../../src/app/sandbox.js';
import { locateProject } from '../../src/system/locate.js';
import { runToEnd } from '../../src/system/process-group.js';
import { temporaryFolder, writeFiles } from '../support/folders.js';

/** Empties this process's environment but for PATH and `env`, until the test ends. */
function useEnvironment(env) {
  onTestFinished(() => void vi.unstubAllEnvs());

  for (const name of Object.keys(process.env)) if (name !== 'PATH') vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
}

/** A made-up home folder, a project with `committed` in git, and an attempt's folder. */
export function machine({ home: homeFiles = {}, committed = {}, ignored = {}, env = {} } = {}) {
  const top = temporaryFolder();
  const [home, root, attempt] = ['home', 'project', 'attempts/one'].map((name) => join(top, name));
  for (const folder of [home, root, attempt]) mkdirSync(folder, { recursive: true });

  useEnvironment({ HOME: home, ...env });
  writeFiles(home, { '.gitconfig': '[user]\nname = First\nemail = first@example.test\n', ...homeFiles });
  writeFiles(root, { 'notes.txt': 'mine\n', ...committed });
  execFileSync('sh', ['-c', 'git init -qb main && git add -A && git commit -qm Start'], { cwd: root });
  writeFiles(root, ignored);

  const project = locateProject(root);
  const open = (settings = {}) => openSandbox(project, { agents: [], ...settings });

  /** Runs a shell script in the attempt's folder. */
  async function run(script, settings) {
    return runToEnd(['sh', '-c', script], (await open(settings)).at(attempt));
  }

  return { top, home, root, attempt, project, open, run };
}
