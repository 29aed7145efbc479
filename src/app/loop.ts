import { abilitiesOf } from '../agents/abilities.js';
import { connectAgents } from '../agents/connect.js';
import { reservedKeys } from '../agents/launch.js';
import type { Agent } from '../council/agent.js';
import type { Council } from '../council/council.js';
import { type CouncilOptions, readOptions } from '../council/options.js';
import type { Task } from '../council/task.js';
import type { Project } from '../system/locate.js';
import type { Trails } from '../trails/trails.js';
import { commandCheck } from './check.js';
import { Guidance } from './guidance.js';
import { MaskingCouncil, masked } from './masking.js';
import { openProjectTrails } from './project-trails.js';
import { RejectedEdits } from './rejected-edits.js';
import { knownSecrets } from './secrets.js';
import { readSettings } from './settings.js';
import { openCouncilStore } from './stores.js';
import { notifyTargets } from './webhook.js';
import { isItemTask } from './work/jobs.js';
import { ItemRouting } from './work/routing.js';
import { membersFor } from './work/team.js';

export interface Loop {
  council: Council;
  trails: Trails;
  agents: readonly Agent[];
  /** Stops the agents. Tasks that are still running stay stored, to be resumed. */
  close(): Promise<void>;
}

interface LoopOptions extends Pick<CouncilOptions, 'onEvent'> {
  /** Opens the council that takes new backlog items: only the agents that may see the code sit on it. */
  forWork?: boolean;
}

/** The project's council, joined to its trails: a leader gets the hint, and the verdict teaches both. */
export async function openLoop(
  project: Project,
  { onEvent, forWork = false }: LoopOptions = {},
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
    const members = forWork ? membersFor(settings) : settings.agents;
    const secrets = await knownSecrets(project, settings);
    const { agents } = keep(await connectAgents(members, { ...project, reserved: reservedKeys(members) }));
    const editors = members.filter((member) => abilitiesOf(member).edits).map(({ id }) => id);
    const edits = new RejectedEdits(project, editors, (taskId) => council.decision(taskId));
    const routing = keep(new ItemRouting(project, settings));
    const guidance = new Guidance(trails, members, project.root);
    const usualCheck = settings.check && commandCheck(settings.check, project.root, secrets);

    const setup = readOptions({
      agents: agents.map((agent) => routing.enlist(edits.watch(masked(agent, secrets)), { forWork })),
      policy: forWork ? { ...policy, planner: undefined } : policy,
      constitution,
      seed,
      onEvent,
      check: (request) =>
        isItemTask(request.task) ? routing.check(request) : (usualCheck?.(request) ?? true),
      hint: (request) => guidance.hintFor(request),
      announce: (decision, signal) =>
        whenAllEnd([guidance.teach(decision), notifyTargets(webhooks, decision, signal)]),
    });
    const isChecked = (task: Task) => usualCheck !== undefined || isItemTask(task);

    const store = await openCouncilStore(project);
    const council: Council = keep(new MaskingCouncil(store, { ...setup, isChecked }, secrets));
    return { council, trails, agents, close };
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
