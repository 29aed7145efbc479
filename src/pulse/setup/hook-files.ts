import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { FormicaryError } from '../../base/errors.js';
import { quoteForShell } from '../../base/quoting.js';
import type { Workspace } from '../workspace.js';

/** A hook that `init` writes, or one that belongs to someone else, with what to add to it. */
export type HookPlan = { file: string; script: string } | { file: string; advice?: string };

const HOOKS = ['commit-msg', 'post-commit'];
const CALL = 'pulse git-hook';
const LEFTHOOK_FILES = ['lefthook', '.lefthook', '.config/lefthook'].flatMap((name) =>
  ['yml', 'yaml', 'toml', 'json'].map((ending) => `${name}.${ending}`),
);

/** A hook helps, and never stands in the way of a commit. A hook manager would overwrite ours, or never run it. */
export async function planHooks({ git, root }: Workspace, command: readonly string[]): Promise<HookPlan[]> {
  if (!git) {
    const cause = `${root} is not in a git repository, so it has no hooks.`;
    throw new FormicaryError('no_repository', cause, 'Run git init first.');
  }

  const [top = root, hooks = ''] = await git.lines('rev-parse', '--show-toplevel', '--git-path', 'hooks');
  const folder = resolve(root, hooks);
  const advised = (path: string, mark: string, advice: (file: string) => string): HookPlan => {
    const file = relative(root, path);
    const isDone = existsSync(path) && readFileSync(path, 'utf8').includes(mark);
    return { file, advice: isDone ? undefined : advice(file) };
  };

  const lefthook = LEFTHOOK_FILES.map((name) => join(top, name)).find((path) => existsSync(path));
  if (lefthook) return [advised(lefthook, CALL, lefthookAdvice)];

  // Husky generates the scripts in `_`. They run the team's scripts in the folder above, and exit.
  const husky = existsSync(join(folder, 'h'))
    ? dirname(folder)
    : /\.husky$/.test(folder)
      ? folder
      : undefined;

  return HOOKS.map((hook) => {
    const path = join(husky ?? folder, hook);
    const line = `${CALL} ${hook} "$@" || true`;

    if (husky)
      return advised(
        path,
        CALL,
        (file) => `Husky runs the hooks. Add this line to ${file}: formicary ${line}`,
      );
    if (existsSync(path))
      return advised(
        path,
        CALL,
        (file) =>
          `${file} was there already. Add this line to it, before any exit or exec: formicary ${line}`,
      );
    return {
      file: relative(root, path),
      script: `#!/bin/sh\n${command.map(quoteForShell).join(' ')} ${line}\n`,
    };
  });
}

/** Unlike Husky, Lefthook does not put a project's own packages on the PATH. */
function lefthookAdvice(file: string): string {
  const formicary = 'PATH="node_modules/.bin:$PATH" formicary';

  return `Lefthook runs the hooks. Add these commands to ${file}, and run lefthook install:

commit-msg:
  commands:
    pulse:
      run: ${formicary} ${CALL} commit-msg {1} || true
post-commit:
  commands:
    pulse:
      run: ${formicary} ${CALL} post-commit || true`;
}
