import { chmodSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';

export const SETTINGS_FILE = 'formicary.yaml';
const DATA_FOLDER = '.formicary';
const STICKY = 0o1000;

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
  const dataDir = env.FORMICARY_DIR ? resolve(env.FORMICARY_DIR) : join(inMainWorktree(root), DATA_FOLDER);

  return { root, settingsFile: join(root, SETTINGS_FILE), dataDir };
}

/** Makes the data folder, or mends one that exists: private to the user, and ignored by git. */
export function ensureDataDir({ root, dataDir }: Project): string {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });

  // FORMICARY_DIR may name a folder that is not ours alone, such as /tmp or the project itself.
  const holds = (folder: string) => join(folder, sep).startsWith(join(dataDir, sep));
  const isShared = holds(root) || holds(homedir()) || (statSync(dataDir).mode & STICKY) !== 0;
  if (!isShared) makePrivate(dataDir);

  return dataDir;
}

/** Makes the folder for a store. One that lies in a data folder is private, whoever opens it first. */
export function ensureFolderOf(file: string): void {
  const folder = dirname(resolve(file));
  mkdirSync(folder, { recursive: true });
  if (basename(folder) === DATA_FOLDER) makePrivate(folder);
}

/** An ignore file of its own spares the project's files an edit. */
function makePrivate(folder: string): void {
  const { mode, uid } = statSync(folder);
  if (mode & 0o077 && uid === process.getuid?.()) chmodSync(folder, 0o700);

  const ignoreFile = join(folder, '.gitignore');
  const rules = existsSync(ignoreFile) ? readFileSync(ignoreFile, 'utf8') : '';
  if (!/(^|\n)\*\s*$/.test(rules)) writeFileSync(ignoreFile, rules ? `${rules.trimEnd()}\n*\n` : '*\n');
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
