import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { openProjectTrails, sharedTrailStore, trailsFile } from '../../loop/project-trails.js';
import { locateProject } from '../../project/locate.js';
import { memoryTrailStore } from '../../stores/memory/trail-store.js';
import type { Trails } from '../../trails/trails.js';

export interface CommonOptions {
  scope?: string;
  json?: boolean;
}

export function withCommonOptions(command: Command): Command {
  return command.option('--scope <name>', "a tenant's trails").option('--json', 'print the result as JSON');
}

/** Runs `work` on the project's trails. Unless it `creates`, a project that has none is left without a trace. */
export async function withTrails<Result>(
  work: (trails: Trails) => Promise<Result>,
  { creates = false } = {},
): Promise<Result> {
  const project = locateProject();
  const standIn = creates || existsSync(trailsFile(project)) ? undefined : memoryTrailStore();
  const store = (await sharedTrailStore(project)) ?? standIn;
  const trails = await openProjectTrails(project, { store });

  try {
    return await work(trails);
  } finally {
    await trails.close();
  }
}
