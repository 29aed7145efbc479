import { abilitiesOf } from '../../agents/abilities.js';
import { whyNotReady } from '../../agents/readiness.js';
import { FormicaryError, messageOf } from '../../base/errors.js';
import { needsReviewers } from '../../council/quorum.js';
import { runCommands } from '../../pulse/check/commands.js';
import { commandCheck } from '../check.js';
import { changedFiles } from './commits.js';
import { mainOf } from './old-backlog.js';
import { prepare } from './prepare.js';
import { whyNoPullRequests } from './pull-request.js';
import { type Site, workspaceFor } from './site.js';
import type { Team } from './team.js';
import type { Worktree } from './worktrees.js';

const CANNOT_RUN = /\) (did not run|did not end|ended with exit code 12[67])/;
const SHOWN_FILES = 5;

export interface PreflightOptions {
  /** The first item to be taken. */
  item: string;
  /** A person chose it, so it may be the one that mends the build. */
  isNamed: boolean;
  needsCosts: boolean;
  pr: boolean;
  signal: AbortSignal;
  onNote(text: string): void;
}

/** Refuses to go on, with every fault that shows before an agent is paid. */
export async function preflight(site: Site, team: Team, options: PreflightOptions): Promise<void> {
  refuse([
    ...faultsOfSettings(site, team, options.needsCosts),
    (await site.git.ask('var', 'GIT_COMMITTER_IDENT'))
      ? undefined
      : 'Git needs user.name and user.email to commit.',
    options.pr ? await whyNoPullRequests(site, options.signal) : undefined,
  ]);

  const main = await mainOf(site);
  options.onNote(`Trying the set-up, the gates and the agents' log-ins on ${main.name}.`);

  await site.worktrees.lend('preflight', main.commit, async (worktree) => {
    refuse([
      (await prepare(site, worktree, options.signal)) ?? (await whyUnclean(site, worktree, main.commit)),
    ]);

    const agents = team.members.map(async (agent) => {
      const why = await whyNotReady(agent, { root: worktree.root, signal: options.signal });
      return why && `${agent.id}: ${why}`;
    });
    refuse(await Promise.all(agents));
    refuse(await faultsOfGates(site, team, worktree, options));
  });
}

/** What the settings alone show. */
export function faultsOfSettings(site: Site, team: Team, needsCosts: boolean): string[] {
  const { leaders, reviewers, members, capability, quorum } = team;
  const lonely = leaders.find((leader) => reviewers.every((reviewer) => reviewer === leader));
  const paid = members.filter((agent) => agent.model || leaders.includes(agent) || reviewers.includes(agent));
  const unpriced = needsCosts ? paid.filter((agent) => !abilitiesOf(agent).reportsCost) : [];
  const hasCheck = site.work.test ?? site.workspace.settings.test ?? site.settings.check;

  return [
    leaders.length === 0 &&
      `No agent can edit a worktree and has the skill ${capability}. Add a command agent.`,
    lonely &&
      needsReviewers(quorum) &&
      `No other agent reviews the work of ${lonely.id}. Give one \`review\`, or set the quorum to none.`,
    !hasCheck && 'Nothing tests a change. Set pulse.test, work.test or check.',
    ...unpriced.map(
      ({ id }) =>
        `${id} reports no cost, so --max-usd cannot be kept. Set its costUsd or usdPerMillionTokens.`,
    ),
  ].filter((fault) => typeof fault === 'string');
}

/** What preparing leaves behind would be committed as the leader's work. */
async function whyUnclean({ git }: Site, worktree: Worktree, commit: string): Promise<string | undefined> {
  const files = await changedFiles(git, commit, await worktree.snapshot());
  if (files.length === 0) return undefined;

  const shown = files.slice(0, SHOWN_FILES).join(', ') + (files.length > SHOWN_FILES ? ' and more' : '');
  return `Preparing a worktree changes ${shown}. Have git ignore them, or use a set-up that leaves them alone.`;
}

/** Red tests are what a backlog is for. A command that cannot run, or a red build, would fail every item. */
async function faultsOfGates(
  site: Site,
  team: Team,
  { root }: Worktree,
  options: PreflightOptions,
): Promise<string[]> {
  const { item, isNamed, signal, onNote } = options;
  const workspace = { ...workspaceFor(site, item), root };
  const { build, fitness, test } = workspace.settings;
  const failures = async (commands: Record<string, string | undefined>) =>
    (await runCommands(workspace, commands, { signal })).flatMap(({ failure }) => failure ?? []);

  const ofBuild = [...(await failures({ build })), ...(await failures(fitness))];
  const ofTests = await failures({ test });
  const check = await tryCheck(site, team, root, options);

  const isSuiteRed = check === false || (ofTests.length > 0 && !site.work.test?.includes('{item}'));
  if (isSuiteRed)
    onNote('The tests fail already, so an item passes only if it mends them all. See work.test.');

  return [
    ...ofBuild.filter((failure) => !isNamed || CANNOT_RUN.test(failure)),
    ...ofTests.filter((failure) => CANNOT_RUN.test(failure)),
    ...(typeof check === 'string' ? [check] : []),
  ];
}

/** Whether `check` passes a change of nothing, or why it cannot run. */
async function tryCheck(
  { settings }: Site,
  { capability }: Team,
  root: string,
  { item, signal }: PreflightOptions,
) {
  if (!settings.check) return true;

  const subtask = { id: item, capability, dependsOn: [] };
  const task = { id: 'preflight', kind: 'task' as const, description: item, subtasks: [subtask] };
  const request = { task, subtask, attempt: 0, inputs: {}, output: null, leader: '', signal };

  try {
    return (await commandCheck(settings.check, root)(request)) === true;
  } catch (error) {
    signal.throwIfAborted();
    return `check: ${messageOf(error)}`;
  }
}

function refuse(faults: readonly (string | undefined)[]): void {
  const found = faults.filter((fault) => fault !== undefined);
  if (found.length === 0) return;

  const cause = ['The preflight failed, and nothing was spent:', ...found.map((fault) => `- ${fault}`)].join(
    '\n',
  );
  throw new FormicaryError('preflight_failed', cause, '\nMend that, and run it again.', { faults: found });
}
