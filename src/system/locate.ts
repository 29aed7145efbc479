import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';

export const SETTINGS_FILE = 'formicary.yaml';

export interface Project {
  /** The nearest folder upwards that holds the settings file or a git checkout. */
  root: string;
  /** May not exist. */
  settingsFile: string;
  /** Shared by the worktrees of one repository. May not exist. */
  dataDir: string;
}

/** Reads `.git` itself, because a hook has no time to start git. */
export function locateProject(from = process.cwd(), env = process.env): Project {
  const start = resolve(from);
  const root = findUp(start, [SETTINGS_FILE, '.git']) ?? start;
  const dataDir = env.FORMICARY_DIR ? resolve(env.FORMICARY_DIR) : join(inMainWorktree(root), '.formicary');

  return { root, settingsFile: join(root, SETTINGS_FILE), dataDir };
}

/** Makes the data folder: private to the user, and ignored by git without an edit to any file of the project. */
export function ensureDataDir({ dataDir }: Project): string {
  if (mkdirSync(dataDir, { recursive: true, mode: 0o700 })) writeFileSync(join(dataDir, '.gitignore'), '*\n');
  return dataDir;
}

function findUp(folder: string, names: readonly string[]): string | undefined {
  if (names.some((name) => existsSync(join(folder, name)))) return folder;

  const parent = dirname(folder);
  return parent === folder ? undefined : findUp(parent, names);
}

/** The place in the repository's main worktree that matches `folder` in a linked one. */
function inMainWorktree(folder: string): string {
  const worktree = findUp(folder, ['.git']);
  if (!worktree || statSync(join(worktree, '.git')).isDirectory()) return folder;

  const gitDir = resolve(
    worktree,
    readFileSync(join(worktree, '.git'), 'utf8').replace('gitdir:', '').trim(),
  );
  const pointer = join(gitDir, 'commondir');
  const isSubmodule = !existsSync(pointer);
  if (isSubmodule) return folder;

  const commonDir = resolve(gitDir, readFileSync(pointer, 'utf8').trim());
  const main = basename(commonDir) === '.git' ? dirname(commonDir) : commonDir;
  return join(main, relative(worktree, folder));
}
