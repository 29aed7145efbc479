import { existsSync } from 'node:fs';
import { hostname, userInfo } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { FormicaryError } from '../base/errors.js';
import { Git } from '../system/git.js';
import { locateProject, type Project, SETTINGS_FILE } from '../system/locate.js';
import { isAgent, isUnderOurAgent } from '../system/person.js';
import type { Document } from './artifacts/document.js';
import { fingerprint } from './artifacts/files.js';
import { CONTEXT_FOLDER, inActualCase, isFolder } from './artifacts/tree.js';
import { fileJournal } from './journal/file-journal.js';
import { GitJournal } from './journal/git-journal.js';
import type { Journal } from './journal/journal.js';
import { Remote } from './journal/remote.js';
import { MainBranch, namesOfMain } from './main/main-branch.js';
import { readSettings } from './read-settings.js';
import type { PulseSettings } from './settings.js';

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
  /** The remote that carries the journal. */
  remote: Remote | undefined;
  /** Where the remote tells no time: the file in which this clone notes when it first saw each claim. */
  sightingsFile?: string;
  main: MainBranch;
  /** Whether the context is read as main has it, where the checkout is behind. */
  followsMain?: boolean;
  /** The files as they were last read, so that one which has not changed is not parsed again. */
  parsed: Map<string, Document>;
  actor: string;
  /** Whether the caller gave the actor's name, rather than git or the system. */
  isNamed: boolean;
  isAgent: boolean;
  /** By the remote's clock, once that is known. */
  now(): number;
}

export async function openWorkspace(options: PulseOptions): Promise<Workspace> {
  const root = options.dir === undefined ? rootAbove(process.cwd()) : resolve(options.dir);
  if (!isFolder(root))
    throw new FormicaryError('folder_missing', `${root} is not a folder.`, 'Check the path.');

  const project = projectAt(root);
  const settings = readSettings(project);

  const git = new Git(root);
  const givenName = options.as ?? process.env.FORMICARY_AS;
  const [repository, ignored, name] = await Promise.all([
    repositoryOf(git),
    git.ask('check-ignore', `${CONTEXT_FOLDER}/`),
    givenName || git.ask('config', 'user.name'),
  ]);

  const contextRoot = ignored && !hasContext(root) ? inMainWorktree(root) : root;
  const contextFolder = join(contextRoot, CONTEXT_FOLDER);
  const ownRepository = existsSync(join(contextFolder, '.git'))
    ? await repositoryOf(new Git(contextFolder))
    : undefined;
  const contextGit = (ownRepository ?? (ignored ? undefined : repository))?.git;

  const { offline = false } = options;
  const home = ownRepository ?? repository;
  // A context that is kept out of a public repository must not reach it through the journal.
  const remote = home && remoteOf(home, settings.remote ?? (contextGit ? 'origin' : false), settings);

  return {
    root,
    contextRoot,
    place: fingerprint(`${hostname()}:${root}`),
    settings,
    git: repository?.git,
    contextGit,
    journal: home ? gitJournal(home, remote, offline) : fileJournal(project),
    remote,
    sightingsFile: home && remote && !remote.tellsTime ? join(cacheOf(home), 'sightings.json') : undefined,
    main: new MainBranch(repository?.git, settings, { isShallow: repository?.isShallow ?? false, offline }),
    parsed: new Map(),
    actor: name?.trim() || userInfo().username,
    isNamed: Boolean(givenName),
    isAgent: (options.agent ?? isAgent()) || isUnderOurAgent(),
    now: options.now ?? (() => Date.now() + (remote?.clockOffsetMs ?? 0)),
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

export function requirePerson(workspace: Workspace, deed: string): void {
  if (!workspace.isAgent) return;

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

interface Repository {
  git: Git;
  /** The folder that its worktrees share. */
  gitFolder: string;
  /** The path from its top to where git was asked. */
  prefix: string;
  isShallow: boolean;
  /** The address of each remote. */
  remotes: Map<string, string>;
}

async function repositoryOf(git: Git): Promise<Repository | undefined> {
  const [facts, remotes] = await Promise.all([
    git.ask('rev-parse', '--is-shallow-repository', '--git-common-dir', '--show-prefix'),
    git.lines('remote', '--verbose'),
  ]);
  if (facts === undefined) return undefined;

  const [shallow, folder = '', prefix = ''] = facts.split('\n');
  const addresses = remotes.map((line): [string, string] => {
    const [name = '', address = ''] = line.split('\t');
    return [name, address.replace(/ \((fetch|push)\).*/, '')];
  });
  return {
    git,
    gitFolder: resolve(git.folder, folder),
    prefix,
    isShallow: shallow === 'true',
    remotes: new Map(addresses),
  };
}

function remoteOf(
  { git, remotes }: Repository,
  name: string | false,
  { main }: PulseSettings,
): Remote | undefined {
  const address = name ? remotes.get(name) : undefined;
  if (name && address !== undefined)
    return new Remote(
      git,
      name,
      address,
      namesOfMain(main).map((branch) => `refs/heads/${branch}`),
    );
  if (!name || name === 'origin') return undefined;

  const cause = `pulse.remote names "${name}", which this clone does not have.`;
  throw new FormicaryError('remote_missing', cause, 'Add it with git remote add.');
}

function gitJournal(repository: Repository, remote: Remote | undefined, offline: boolean): Journal {
  const { git, gitFolder } = repository;
  const namespace = `refs/${journalNameOf(repository)}`;
  return new GitJournal(git, { gitFolder, namespace, cache: cacheOf(repository), remote, offline });
}

/** The folder for what a clone notes about its journal. It may be deleted. */
function cacheOf(repository: Repository): string {
  return join(repository.gitFolder, journalNameOf(repository));
}

/** Each tree of a repository that holds several has a journal of its own. */
function journalNameOf({ prefix }: Repository): string {
  return prefix ? `pulse/in/${fingerprint(prefix)}` : 'pulse';
}
