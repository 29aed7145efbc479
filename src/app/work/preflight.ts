import { whyNotReady } from '../../agents/readiness.js';
import { FormicaryError, messageOf } from '../../base/errors.js';
import { needsReviewers } from '../../council/quorum.js';
import { textOf } from '../../work/check/check.js';
import type { Orders } from '../../work/orders.js';
import type { Workspace } from '../../work/ports/ports.js';
import type { Settings } from '../settings.js';
import type { Roles } from './roles.js';
import type { Wired } from './wiring.js';

const SHOWN_FILES = 5;

type Fault = string | false | undefined;

export interface PreflightOptions {
  /** A person chose the item, so it may be the one that mends main. */
  isNamed: boolean;
  /** A watcher waits for a red main to be mended. Any other run refuses to begin on one. */
  isWatching: boolean;
  needsCosts: boolean;
  pr: boolean;
  signal: AbortSignal;
}

/** Finds every fault that shows before an agent is paid. Main is tried again whenever it has moved. */
export function preflightOf(ports: Wired, options: PreflightOptions): Orders['preflight'] {
  let tried: { main: string; red: string | undefined } | undefined;

  return async (item, main, { isNew }) => {
    const isFirst = !tried;
    const mindsRed = isNew && !options.isNamed;
    if (!tried || (tried.main !== main && mindsRed))
      tried = { main, red: await tryMain(ports, item, main, isFirst, options) };
    if (!tried.red || !mindsRed) return undefined;

    const red = `Main fails before any change. Mend it, or name the item that will: formicary work <id>. ${tried.red}`;
    if (isFirst && !options.isWatching) refuse([red]);
    return red;
  };
}

/** What the settings alone show. */
export function faultsOfSettings(
  settings: Settings,
  { members, capability, quorum }: Roles,
  needsCosts: boolean,
): string[] {
  const leaders = members.filter(({ leads }) => leads);
  const lonely = leaders.find((leader) => members.every((other) => other === leader || !other.reviews));
  const unpriced = members.filter(
    ({ leads, reviews, reportsCost }) => needsCosts && (leads || reviews) && !reportsCost,
  );
  const hasCheck = settings.work?.test ?? settings.pulse?.test ?? settings.check;

  return [
    leaders.length === 0 && `No agent can edit files and has the skill ${capability}. Add a command agent.`,
    lonely &&
      needsReviewers(quorum) &&
      `No other agent reviews the work of ${lonely.id}. Give one \`review\`, or set the quorum to none.`,
    !hasCheck && 'Nothing tests a change. Set pulse.test, work.test or check.',
    ...unpriced.map(({ id }) => `${id} reports no cost, so --max-usd cannot be kept. Set its costUsd.`),
  ].filter((fault) => typeof fault === 'string');
}

/** How main fails, if it does. The first time, all else is tried too. */
async function tryMain(
  ports: Wired,
  item: string,
  main: string,
  isFirst: boolean,
  options: PreflightOptions,
): Promise<string | undefined> {
  const { workspaces, repository, note } = ports;
  const { signal } = options;

  if (isFirst)
    refuse([
      ...faultsOfSettings(ports.settings, ports.roles, options.needsCosts),
      ...(await faultsOfMachine(ports, main, options)),
    ]);
  note(
    `Trying ${isFirst ? "the set-up, the tests and the agents' log-ins" : 'the tests'} on ${(await repository.refs()).main.name}.`,
  );

  try {
    return await workspaces.lend(
      main,
      { prepare: true, isMain: true, signal },
      async (workspace, snapshot) => {
        if (isFirst) {
          refuse([whyUnclean(await repository.changedFiles(main, (await snapshot()).tree))]);
          refuse(await faultsOfAgents(ports, workspace, signal));
        }
        return whyRed(ports, workspace, { id: item, commit: main, signal }, isFirst);
      },
    );
  } catch (error) {
    if (!(error instanceof FormicaryError && error.code === 'setup_failed')) throw error;
    if (isFirst) refuse([error.message]);
    return error.message;
  }
}

async function faultsOfMachine(
  { place, repository, backlog, forge, sandbox }: Wired,
  main: string,
  { pr }: PreflightOptions,
): Promise<Fault[]> {
  const whyNoCommits = async () => {
    if (!(await place.git.ask('var', 'GIT_COMMITTER_IDENT')))
      return 'Git needs user.name and user.email to commit.';
    if (!(await repository.signs())) return undefined;

    const trial = repository.commit({ tree: `${main}^{tree}`, parents: [], message: 'Try to sign' });
    return trial.then(
      () => undefined,
      (error) => `Git is set to sign commits, and cannot: ${messageOf(error)}`,
    );
  };
  const whyNoPullRequests = async () =>
    (await repository.hasRemote()) ? forge.whyUnavailable() : `--pr needs the remote ${backlog.remote}.`;

  return Promise.all([whyNoCommits(), pr && whyNoPullRequests(), sandbox.probe()]);
}

function faultsOfAgents(
  { roles, sandbox, note }: Wired,
  { folder, root }: Workspace,
  signal: AbortSignal,
): Promise<Fault[]> {
  const faults = roles.members.map(async ({ id, settings }) => {
    const payer = sandbox.whoPays(settings);
    if (payer) note(`${id} is paid through ${payer}.`);

    const why = await whyNotReady(settings, { ...sandbox.at(folder), root, signal });
    return why && `${id}: ${why}`;
  });
  return Promise.all(faults);
}

/** What preparing leaves behind would be committed as the leader's work. */
function whyUnclean(files: readonly string[]): Fault {
  const shown = files.slice(0, SHOWN_FILES).join(', ') + (files.length > SHOWN_FILES ? ' and more' : '');
  return (
    files.length > 0 &&
    `Preparing a workspace changes ${shown}. Have git ignore them, or use a set-up that leaves them alone.`
  );
}

/** An item's own tests may well fail before it is done. A command that cannot run would fail every item. */
async function whyRed(
  { checker, mask }: Wired,
  workspace: Workspace,
  occasion: { id: string; commit: string; signal: AbortSignal },
  isFirst: boolean,
): Promise<string | undefined> {
  let red: string | undefined;

  for (const command of checker.commandsFor(occasion.id)) {
    const failure = await checker.failureIn(workspace, command, occasion);
    if (!failure) continue;

    const text = mask(`${command.name} (${textOf(command)}) ${failure.text}`);
    if (!failure.hasRun && isFirst) refuse([text]);
    if (!command.isSelective) red ??= text;
  }
  return red;
}

function refuse(faults: readonly Fault[]): void {
  const found = faults.filter((fault) => typeof fault === 'string');
  if (found.length === 0) return;

  const cause = ['The preflight failed, and nothing was spent:', ...found.map((fault) => `- ${fault}`)].join(
    '\n',
  );
  throw new FormicaryError('preflight_failed', cause, '\nMend that, and run it again.', { faults: found });
}
