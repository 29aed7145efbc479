import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { openProjectTrails, sharedTrailStore, trailsFile } from '../../app/project-trails.js';
import { counted } from '../../base/phrases.js';
import { memoryTrailStore } from '../../stores/memory/trail-store.js';
import { locateProject } from '../../system/locate.js';
import type { Trails } from '../../trails/trails.js';
import { jsonOption } from '../command.js';
import { inert, note } from '../output.js';

const FIRST_STEPS =
  'Run "formicary connect" or "formicary trails import". For the trails.db of your own program, set FORMICARY_DIR to its folder.';

export interface CommonOptions {
  scope?: string;
  json?: boolean;
}

export function withCommonOptions(command: Command): Command {
  return command.option('--scope <name>', "a tenant's trails").addOption(jsonOption());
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
  if (standIn && store === standIn)
    note(inert(`There is no store at ${trailsFile(project)}.\n${FIRST_STEPS}`));

  try {
    return await work(trails);
  } finally {
    await trails.close();
  }
}

/** Explains an empty answer to someone who has only just run their first tasks. */
export async function noteOpenTasks(trails: Trails, scope: string | undefined): Promise<void> {
  const tasks = await trails.log({ scope, limit: Number.MAX_SAFE_INTEGER });
  const open = tasks.filter(({ outcome }) => outcome === 'open').length;
  if (open === 0) return;

  const when =
    'A task teaches once it has a verdict ("formicary trails good"), a next message or a long pause.';
  note(`Still open: ${counted(open, 'task')}. ${when}`);
}
