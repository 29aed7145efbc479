import { existsSync, lstatSync, realpathSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import { runCommands } from '../../pulse/check/commands.js';
import type { Site } from './site.js';
import type { Worktree } from './worktrees.js';

/** Copies the files and runs the set-up command of the settings. Says what went wrong, if anything did. */
export async function prepare(
  site: Site,
  { root }: Worktree,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { project, work, workspace } = site;

  for (const path of work.copy) {
    const [from, to] = [join(project.root, path), join(root, path)];
    if (!existsSync(from)) return `work.copy names ${path}, which does not exist.`;
    if (leadsOutOf(root, to))
      return `work.copy names ${path}, which is behind a symbolic link in the worktree.`;

    await cp(realpathSync(from), to, { recursive: true, verbatimSymlinks: true });
  }

  const [result] = await runCommands({ ...workspace, root }, { 'work.setup': work.setup }, { signal });
  return result?.failure;
}

/** An attempt may have committed a link where a copy is to go. */
function leadsOutOf(root: string, path: string): boolean {
  if (!path.startsWith(root + sep)) return false;
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() || leadsOutOf(root, dirname(path));
}
