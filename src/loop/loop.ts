import { connectAgents } from '../agents/connect.js';
import type { Agent } from '../council/agent.js';
import { Council } from '../council/council.js';
import { type CouncilOptions, readOptions } from '../council/options.js';
import type { Project } from '../project/locate.js';
import type { Trails } from '../trails/trails.js';
import { commandCheck } from './check.js';
import { hintFor, teach } from './guidance.js';
import { openProjectTrails } from './project-trails.js';
import { readSettings } from './settings.js';
import { openCouncilStore } from './stores.js';
import { notifyTargets } from './webhook.js';

export interface Loop {
  council: Council;
  trails: Trails;
  agents: readonly Agent[];
  /** Stops the agents. Tasks that are still running stay stored, to be resumed. */
  close(): Promise<void>;
}

/** The project's council, joined to its trails: a leader gets the hint, and the verdict teaches both. */
export async function openLoop(
  project: Project,
  { onEvent }: Pick<CouncilOptions, 'onEvent'> = {},
): Promise<Loop> {
  const settings = readSettings(project);
  const { policy, constitution, seed, webhooks } = settings;

  const opened: { close(): Promise<void> }[] = [];
  const keep = <Resource extends (typeof opened)[number]>(resource: Resource) => {
    opened.unshift(resource);
    return resource;
  };
  const close = async () => {
    for (const resource of opened.splice(0)) await resource.close();
  };

  try {
    const trails = keep(await openProjectTrails(project));
    const { agents } = keep(await connectAgents(settings.agents, project));

    const setup = readOptions({
      agents,
      policy,
      constitution,
      seed,
      onEvent,
      check: settings.check && commandCheck(settings.check, project.root),
      hint: (request) => hintFor(trails, request),
      announce: (decision, signal) =>
        whenAllEnd([teach(trails, decision), notifyTargets(webhooks, decision, signal)]),
    });
    return { council: keep(new Council(await openCouncilStore(project), setup)), trails, agents, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** One failure is reported, and cuts nothing else short. */
async function whenAllEnd(work: Promise<void>[]): Promise<void> {
  await Promise.allSettled(work);
  await Promise.all(work);
}
