import { GitRepository } from '../../forges/git.js';
import { pulseSettingsSchema } from '../../pulse/settings.js';
import { type GitPlace, gitPlaceOf } from '../../system/checkout.js';
import type { Project } from '../../system/locate.js';
import { readSection } from '../../system/yaml-file.js';
import { type BacklogOptions, openBacklog, type ProjectBacklog } from './backlog.js';

/** A project's backlog and repository, which is all that reading an item needs. */
export interface Sources {
  place: GitPlace;
  backlog: ProjectBacklog;
  repository: GitRepository;
}

export async function openSources(project: Project, options?: BacklogOptions): Promise<Sources> {
  const [place, backlog] = await Promise.all([gitPlaceOf(project.root), openBacklog(project, options)]);
  const named = readSection(project, 'pulse', pulseSettingsSchema).main;
  return { place, backlog, repository: new GitRepository(place, { ...backlog, named }) };
}
