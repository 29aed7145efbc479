import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { type AgentSettings, commandSettingsOf } from '../../agents/settings.js';
import { FormicaryError } from '../../base/errors.js';
import type { CouncilOptions } from '../../council/options.js';
import type { QuorumRule } from '../../council/quorum.js';
import { Owners } from '../../stores/sqlite/owners.js';
import { ensureDataDir, type Project } from '../../system/locate.js';
import { openLoop } from '../loop.js';
import { readSettings } from '../settings.js';
import type { ItemResult } from './assignments.js';
import { mainOf, readBacklog } from './old-backlog.js';
import { forecast, type Wait } from './plan.js';
import { faultsOfSettings } from './preflight.js';
import { Shift, type ShiftOptions, type ShiftReport } from './shift.js';
import { openSite, type Site } from './site.js';
import { teamOf } from './team.js';

export type WorkOptions = ShiftOptions & Pick<CouncilOptions, 'onEvent'>;

export type ReportedItem = ItemResult & {
  /** The attempts that are not on the branch, finished or not. */
  refs: string[];
};

export type WorkReport = Omit<ShiftReport, 'items'> & { items: ReportedItem[] };

export interface DryRun {
  /** The branch that work starts from. */
  main: string;
  /** The items that an earlier run left in hand. They come first. */
  inHand: string[];
  /** In order, if each reaches review. */
  items: { id: string; title: string; priority?: string; files: string[]; onto: string[] }[];
  waiting: Wait[];
  agents: { id: string; leads: boolean; reviews: boolean; reachedAt: string }[];
  quorum: QuorumRule;
  /** What the preflight would refuse in the settings. */
  faults: string[];
}

/** Takes backlog items to reviewed branches. */
export async function work(project: Project, given: WorkOptions): Promise<WorkReport> {
  const { site, options } = await arrive(project, given);
  const lock = lockOutOthers(project);

  try {
    const loop = await openLoop(project, { onEvent: options.onEvent, forWork: true });
    const report = await new Shift(site, loop.council, options).run().finally(() => loop.close());

    // An aborted attempt gets its ref only once its agent has stopped, which closing the loop waits for.
    const items: ReportedItem[] = [];
    for (const item of report.items) items.push({ ...item, refs: await keptRefs(site, item) });
    return { ...report, items };
  } finally {
    site.worktrees.close();
    lock.leave();
  }
}

/** What `work` would do. It claims nothing, and starts no agent and none of the project's commands. */
export async function dryRun(project: Project, given: WorkOptions): Promise<DryRun> {
  const { site, options } = await arrive(project, given);
  const { maxItems = Number.POSITIVE_INFINITY, maxUsd, only } = options;
  const team = teamOf(site.settings);

  const inHand = site.jobs.all().flatMap(({ item }) => (!only || item.id === only ? [item.id] : []));
  const { starts, waits } = forecast(await readBacklog(site), options, maxItems);

  return {
    main: (await mainOf(site)).name,
    inHand,
    items: starts.map(({ item: { id, title, priority, files }, onto }) => ({
      id,
      title,
      priority,
      files,
      onto,
    })),
    waiting: waits.filter(({ id }) => !inHand.includes(id)),
    agents: team.members.map((agent) => ({
      id: agent.id,
      leads: team.leaders.includes(agent),
      reviews: team.reviewers.includes(agent),
      reachedAt: whereIs(agent),
    })),
    quorum: team.quorum,
    faults: faultsOfSettings(site, team, maxUsd !== undefined),
  };
}

/** Opens the site, learns what the team has recorded, and spells the named item as the backlog does. */
async function arrive(project: Project, options: WorkOptions): Promise<{ site: Site; options: WorkOptions }> {
  const site = await openSite(project, readSettings(project));
  const { only, onNote } = options;

  if (!(await site.workspace.journal.refresh()))
    onNote('The remote did not answer, so a teammate may hold the same items.');

  const { resolve } = await readBacklog(site);
  const main = await mainOf(site);
  const code = ['.', ':(exclude)_devprocess', ':(exclude)formicary.yaml'];
  const { ok: isSame } = await site.git.attempt(['diff', '--quiet', main.commit, '--', ...code]);
  if (!isSame) onNote(`Work starts from ${main.name}, which differs from your checkout.`);

  return { site, options: { ...options, only: only && resolve(only) } };
}

function keptRefs({ git }: Site, item: ItemResult): Promise<string[]> {
  const notBranch = item.kind === 'in review' ? [`--no-contains=${item.commit}`] : [];
  return git.lines('for-each-ref', '--format=%(refname)', ...notBranch, `refs/formicary/${item.taskId}/`);
}

/** Two runs in one clone would each take the other's jobs for interrupted ones. The lock dies with its process. */
function lockOutOthers(project: Project): Owners {
  const folder = join(ensureDataDir(project), 'work', 'shifts');
  const owners = new Owners(folder);
  const me = owners.me();
  const others = readdirSync(folder).filter((name) => name !== me && !name.endsWith('-journal'));
  if (!others.some((other) => owners.isAlive(other))) return owners;

  owners.leave();
  throw new FormicaryError(
    'work_running',
    '`formicary work` is running in this clone already.',
    'Use --parallel to do more at once.',
  );
}

function whereIs({ a2a, command, model }: AgentSettings): string {
  if (a2a) return typeof a2a === 'string' ? a2a : a2a.url;
  if (model) return `${model.name} at ${model.url ?? model.api}`;
  return commandSettingsOf(command ?? []).run[0] ?? '';
}
