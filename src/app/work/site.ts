import { FormicaryError } from '../../base/errors.js';
import { quoteForShell } from '../../base/quoting.js';
import { openWorkspace, type Workspace } from '../../pulse/workspace.js';
import type { Git } from '../../system/git.js';
import type { Project } from '../../system/locate.js';
import type { Settings } from '../settings.js';
import { Jobs } from './jobs.js';
import { type WorkSettings, workSettingsSchema } from './settings.js';
import { Worktrees } from './worktrees.js';

/** The user's checkout. Settings, backlog and decisions are read here, and never from an agent's worktree. */
export interface Site {
  project: Project;
  settings: Settings;
  work: WorkSettings;
  workspace: Workspace;
  git: Git;
  jobs: Jobs;
  worktrees: Worktrees;
}

export async function openSite(project: Project, settings: Settings): Promise<Site> {
  const workspace = underOwnName(await openWorkspace({ dir: project.root }));
  const { git } = workspace;
  if (!git) {
    const cause = `${project.root} is not in a git repository, and work is done on branches.`;
    throw new FormicaryError('no_repository', cause, 'Run git init, and commit.');
  }

  const work = settings.work ?? workSettingsSchema.parse({});
  const worktrees = new Worktrees(project, git, work.copy);
  return { project, settings, work, workspace, git, jobs: new Jobs(project), worktrees };
}

/**
 * The run's claims are not the person's. If they were, the person's next commit would get an item's trailer, and
 * a leader that calls `pulse done` would put an item in review before anyone has judged it.
 */
function underOwnName(workspace: Workspace): Workspace {
  const { actor, place } = workspace;
  return { ...workspace, actor: `${actor}/work`, place: `${place}/work`, isNamed: true };
}

/** Pulse's view of the site, with the command that tests one item. */
export function workspaceFor({ workspace, work }: Site, item: string): Workspace {
  const test = work.test?.replaceAll('{item}', () => quoteForShell(item)) ?? workspace.settings.test;
  return { ...workspace, settings: { ...workspace.settings, test } };
}
