import { existsSync } from 'node:fs';
import { hostname, userInfo } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { FormicaryError } from '../base/errors.js';
import { Git } from '../system/git.js';
import { locateProject, type Project, SETTINGS_FILE } from '../system/locate.js';
import { readSection } from '../system/yaml-file.js';
import type { Document } from './artifacts/document.js';
import { fingerprint } from './artifacts/files.js';
import { CONTEXT_FOLDER, inActualCase, isFolder } from './artifacts/tree.js';
import { fileJournal } from './journal/file-journal.js';
import { GitJournal } from './journal/git-journal.js';
import type { Journal } from './journal/journal.js';
import { MainBranch } from './main/main-branch.js';
import { type PulseSettings, pulseSettingsSchema } from './settings.js';

export interface PulseOptions {
  /** The tree's root. Default: the nearest tree at or above the current folder. */
  dir?: string;
  /** Who acts. Default: `FORMICARY_AS`, then git's `user.name`. */
  as?: string;
  /** An agent cannot decide on ideas or sign gates. Default: whether `FORMICARY_AGENT` is set, and not to 0. */
  agent?: boolean;
  /** Leaves the remote alone. What is recorded stays unconfirmed until a later command reaches it. */
  offline?: boolean;
  now?: () => number;
}

/** Where and as whom a command acts. */
export interface Workspace {
  /** The checkout that is worked in. */
  root: string;
  /** The folder that holds the shared context. It is `root`, unless git leaves the context out of worktrees. */
  contextRoot: string;
  /** Tells this checkout from any other without giving its path away. */
  place: string;
  settings: PulseSettings;
  /** The repository of the code. */
  git: Git | undefined;
  /** The repository that tracks the shared context, if one does. */
  contextGit: Git | undefined;
  journal: Journal;
  main: MainBranch;
  /** Whether the context is read as main has it, where the checkout is behind. */
  followsMain?: boolean;
  /** The files as they were last read, so that one which has not changed is not parsed again. */
  parsed: Map<string, Document>;
  actor: string;
  /** Whether the caller gave the actor's name, rather than git or the system. */
  isNamed: boolean;
  isAgent: boolean;
  now(): number;
}

export async function openWorkspace(options: PulseOptions): Promise<Workspace> {
  const root = options.dir === undefined ? rootAbove(process.cwd()) : resolve(options.dir);
  if (!isFolder(root))
    throw new FormicaryError('folder_missing', `${root} is not a folder.`, 'Check the path.');

  const project = projectAt(root);
  const settings = readSection(project, 'pulse', pulseSettingsSchema);

  const git = new Git(root);
  const givenName = options.as ?? process.env.FORMICARY_AS;
  const [prefix, ignored, name] = await Promise.all([
    git.ask('rev-parse', '--show-prefix'),
    git.ask('check-ignore', `${CONTEXT_FOLDER}/`),
    givenName || git.ask('config', 'user.name'),
  ]);

  const contextRoot = ignored && !hasContext(root) ? inMainWorktree(root) : root;
  const contextFolder = join(contextRoot, CONTEXT_FOLDER);
  const inRepository = prefix === undefined ? undefined : git;
  const ownRepository = existsSync(join(contextFolder, '.git')) ? new Git(contextFolder) : undefined;
  const contextGit = ownRepository ?? (ignored ? undefined : inRepository);

  return {
    root,
    contextRoot,
    place: fingerprint(`${hostname()}:${root}`),
    settings,
    git: inRepository,
    contextGit,
    journal: await openJournal(project, ownRepository ?? inRepository, {
      prefix: ownRepository ? '' : (prefix ?? ''),
      // A context that is kept out of a public repository must not reach it through the journal.
      remote: settings.remote ?? (contextGit ? 'origin' : false),
      offline: options.offline ?? false,
    }),
    main: new MainBranch(inRepository, settings),
    parsed: new Map(),
    actor: name?.trim() || userInfo().username,
    isNamed: Boolean(givenName),
    isAgent: options.agent ?? !['', '0'].includes(process.env.FORMICARY_AGENT ?? ''),
    now: options.now ?? Date.now,
  };
}

/** The nearest folder upwards with a shared context, but none beyond the project's root. */
export function rootAbove(folder: string): string {
  const start = resolve(folder);
  const { root } = locateProject(start);
  const isProject = existsSync(join(root, '.git')) || existsSync(join(root, SETTINGS_FILE));

  for (let each = start; each !== dirname(each); each = dirname(each)) {
    if (hasContext(each)) return each;
    if (isProject && each === root && !each.endsWith(CONTEXT_FOLDER)) break;
  }
  return root;
}

/** The folder in the repository's main worktree that matches `folder`. */
export function inMainWorktree(folder: string): string {
  const { root, dataDir } = locateProject(folder, {});
  return join(dirname(dataDir), relative(root, folder));
}

export function requirePerson({ isAgent }: Workspace, deed: string): void {
  if (!isAgent) return;

  const remedy =
    "Ask a person of the team to. One who types in a coding host's shell sets FORMICARY_AGENT=0.";
  throw new FormicaryError('needs_a_person', `An agent cannot ${deed}.`, remedy);
}

export function hasContext(folder: string): boolean {
  return isFolder(join(folder, inActualCase(folder, CONTEXT_FOLDER)));
}

/** A tree inside a larger project has settings and data of its own. */
function projectAt(root: string): Project {
  const around = locateProject(root);
  return around.root === root
    ? around
    : { root, settingsFile: join(root, SETTINGS_FILE), dataDir: join(root, '.formicary') };
}

async function openJournal(
  project: Project,
  git: Git | undefined,
  { prefix, remote, offline }: { prefix: string; remote: string | false; offline: boolean },
): Promise<Journal> {
  if (!git) return fileJournal(project);

  const remotes = await git.lines('remote');
  if (remote && remote !== 'origin' && !remotes.includes(remote)) {
    throw new FormicaryError(
      'remote_missing',
      `pulse.remote names "${remote}", which this clone does not have.`,
      'Add it with git remote add.',
    );
  }

  // Each tree of a repository that holds several has a journal of its own.
  const namespace = prefix ? `refs/pulse/in/${fingerprint(prefix)}` : 'refs/pulse';
  return new GitJournal(git, { namespace, remote: remotes.find((each) => each === remote), offline });
}
