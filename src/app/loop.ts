import { abilitiesOf } from '../agents/abilities.js';
import { connectAgents } from '../agents/connect.js';
import { reservedKeys } from '../agents/launch.js';
import type { Agent } from '../council/agent.js';
import type { Council } from '../council/council.js';
import { type CouncilOptions, readOptions } from '../council/options.js';
import type { Project } from '../system/locate.js';
import type { Trails } from '../trails/trails.js';
import { commandCheck } from './check.js';
import { Guidance } from './guidance.js';
import { MaskingCouncil, masked } from './masking.js';
import { openProjectTrails } from './project-trails.js';
import { RejectedEdits } from './rejected-edits.js';
import { knownSecrets } from './secrets.js';
import { readSettings, type Settings } from './settings.js';
import { openCouncilStore } from './stores.js';
import { teammatesAttempts } from './team-record.js';
import { notifyTargets } from './webhook.js';
import { hasEarlierWork } from './work/earlier-work.js';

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
  const { agents: members, policy, constitution, seed, webhooks } = settings;

  // Until it is migrated, an item's task does not say where it runs, and this council would take it up.
  if (hasEarlierWork(project))
    await (await import('./work/open-work.js')).withWork(project, {}, async () => {});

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
    const secrets = await knownSecrets(project, settings);
    const guidance = new Guidance(trails, members, project.root);
    const { agents } = keep(
      await connectAgents(members, {
        ...project,
        reserved: reservedKeys(members),
        onAttempt: (attempt) => guidance.learnFrom(attempt, secrets),
      }),
    );
    const editors = members.filter((member) => abilitiesOf(member).edits).map(({ id }) => id);
    const edits = new RejectedEdits(project, editors, (taskId) => council.decision(taskId));

    const setup = readOptions({
      agents: agents.map((agent) => edits.watch(masked(agent, secrets))),
      policy,
      constitution,
      seed,
      onEvent,
      check: settings.check && commandCheck(settings.check, project.root, secrets),
      ...teachingAndTelling(guidance, webhooks),
    });

    const teammates = () => teammatesAttempts(project);
    const store = await openCouncilStore(project);
    const council: Council = keep(new MaskingCouncil(store, { ...setup, teammates }, secrets));
    return { council, trails, agents, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** A leader gets the hint, and a task that comes to rest teaches trails and tells whom it waits for. */
export function teachingAndTelling(
  guidance: Guidance,
  webhooks: Settings['webhooks'],
): Pick<CouncilOptions, 'hint' | 'announce'> {
  return {
    hint: (request) => guidance.hintFor(request),
    announce: (decision, signal) =>
      whenAllEnd([guidance.teach(decision), notifyTargets(webhooks, decision, signal)]),
  };
}

/** One failure is reported, and cuts nothing else short. */
async function whenAllEnd(work: Promise<void>[]): Promise<void> {
  await Promise.allSettled(work);
  await Promise.all(work);
}
