import { dirname, resolve } from 'node:path';
import { Option } from 'commander';
import { locateProject, type Project } from '../../system/locate.js';

export interface ProjectOptions {
  config?: string;
  json?: boolean;
}

export const configOption = () =>
  new Option('--config <file>', 'the settings file to use in place of formicary.yaml');

/** Paths in another settings file are relative to that file. The data stays with the project we are in. */
export function projectFor({ config }: ProjectOptions): Project {
  const project = locateProject();
  return config ? { ...project, root: dirname(resolve(config)), settingsFile: resolve(config) } : project;
}
