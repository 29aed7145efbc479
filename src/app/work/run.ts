import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type AgentSettings, addressOf, programOf } from '../../agents/settings.js';
import { FormicaryError, messageOf } from '../../base/errors.js';
import type { QuorumRule } from '../../council/quorum.js';
import { importHints } from '../../pulse/import/find.js';
import { Budget } from '../../work/budget.js';
import { inHand, planOptionsFor } from '../../work/dispatch.js';
import type { Orders, RunReport } from '../../work/orders.js';
import { forecast, type Wait } from '../../work/plan.js';
import { Supervisor } from '../../work/supervisor.js';
import { statusOf } from '../../work/views.js';
import { readSettings } from '../settings.js';
import { checkSigningKey } from '../stores.js';
import { faultsOfSettings, preflightOf } from './preflight.js';
import type { ProjectWork } from './project-work.js';
import { leaderNamed, rolesOf } from './roles.js';
import type { ItemStatus } from './shapes.js';
import { exchangeNowAndThen } from './sharing.js';
import type { Sources } from './sources.js';
import { withPorts } from './wiring.js';

/** How soon a watcher notices a reply, a commit or a new item in this clone. */
const LOOK_EVERY_MS = 1000;
/** What git rewrites when a branch or pulse's journal moves. */
const MOVING_PARTS = ['refs/heads', 'refs/heads/formicary', 'refs/pulse', 'packed-refs'];

export interface RunOptions {
  /** The one item to take, as a person would name it. */
  only?: string;
  agent?: string;
  /** Pass one to raise the cap, or to read the spending, while it runs. */
  budget?: Budget;
  maxItems?: number;
  parallel?: number;
  stack?: boolean;
  pr?: boolean;
  watch?: boolean;
  follow?: Orders['follow'];
  onWaiting?: Orders['onWaiting'];
  signal: AbortSignal;
}

export interface WorkReport extends Omit<RunReport, 'ids' | 'stopped'> {
  stopped?: RunReport['stopped'] | 'checkout_changed';
  items: ItemStatus[];
  /** Missing where an agent did not report its cost. */
  spentUsd?: number;
}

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

/** Takes items to reviewed branches until there is nothing to do, or with `watch` until the signal. */
export function runWork(work: ProjectWork, options: RunOptions): Promise<WorkReport> {
  const {
    budget = new Budget(),
    maxItems = Infinity,
    parallel = 1,
    stack = false,
    pr = false,
    watch = false,
  } = options;

  return withPorts(work, async (ports) => {
    await checkSigningKey(work.project);

    const { items, roles, settings, checkoutChanged } = ports;
    const signal = AbortSignal.any([options.signal, checkoutChanged]);
    const agent = options.agent && leaderNamed(roles, options.agent);
    const only = await arrive(work, ports, options.only);
    const exchangeRecords = exchangeNowAndThen(work, ports);
    const unlock = only ? undefined : lockBacklog(work);

    try {
      const { ids, ...report } = await new Supervisor(ports, {
        ...{ only, agent, budget, maxItems, parallel, stack, pr, signal },
        autoMerge: settings.work?.autoMerge ?? false,
        preflight: preflightOf(ports, {
          isNamed: only !== undefined,
          isWatching: watch,
          needsCosts: budget.isCapped,
          pr,
          signal,
        }),
        async follow() {
          await exchangeRecords();
          await options.follow?.();
        },
        onWaiting: options.onWaiting,
        watch: watch ? watcherOf(work, ports) : undefined,
      }).run();

      const shown = (await items.all()).filter(({ id }) => id === only || ids.includes(id));
      const spentUsd = budget.isCostKnown ? Math.round(budget.spentUsd * 1e9) / 1e9 : undefined;
      const stopped = checkoutChanged.aborted ? 'checkout_changed' : report.stopped;
      if (checkoutChanged.aborted) work.note(messageOf(checkoutChanged.reason));

      return { items: shown.map((item) => statusOf(item)), ...report, stopped, spentUsd };
    } finally {
      unlock?.();
    }
  });
}

/** What `work` would do. It claims nothing, and starts no agent and none of the project's commands. */
export async function dryRun(work: ProjectWork, options: RunOptions): Promise<DryRun> {
  const { maxItems = Infinity, stack = false } = options;
  const settings = readSettings(work.project);
  const roles = rolesOf(settings);
  const sources = await work.openSources();
  const { backlog, repository } = sources;

  const only = await arrive(work, sources, options.only);
  const [items, entries, refs] = await Promise.all([work.items.all(), backlog.items(), repository.refs()]);
  const { starts, waits } = forecast(entries, planOptionsFor(items, { refs }, { only, stack }), maxItems);

  return {
    main: refs.main.name,
    inHand: inHand(items, only).map(({ id }) => id),
    items: starts.map(({ item: { id, title, priority, files }, onto }) => ({
      id,
      title,
      priority,
      files,
      onto,
    })),
    waiting: waits,
    agents: roles.members.map(({ id, leads, reviews, settings }) => ({
      id,
      leads,
      reviews,
      reachedAt: whereIs(settings),
    })),
    quorum: roles.quorum,
    faults: faultsOfSettings(settings, roles, options.budget?.isCapped ?? false),
  };
}

/** Fetches, says if the person has work that agents will not see, and spells the named item as the backlog does. */
async function arrive(
  { project, items, note }: ProjectWork,
  { place, backlog, repository }: Sources,
  mention: string | undefined,
): Promise<string | undefined> {
  if (!((await repository.fetch()) && (await backlog.refresh()))) note('The remote does not answer.');

  const { main } = await repository.refs();
  const code = ['.', ':(exclude,glob)**/_devprocess/**', ':(exclude,glob)**/formicary.yaml'];
  const { ok: isSame } = await place.git.attempt([
    'diff',
    '--quiet',
    '--merge-base',
    main.commit,
    '--',
    ...code,
  ]);
  if (!isSame) note(`Work starts from ${main.name}, which lacks changes that your checkout has.`);

  if ((await backlog.items()).length === 0) for (const hint of importHints(project.root)) note(hint);

  return mention && ((await items.find(mention))?.id ?? backlog.resolve(mention));
}

/** Two runs over the whole backlog would each spend its own cap, as when a scheduled one overlaps the one before. */
function lockBacklog({ items }: ProjectWork): () => void {
  const unlock = items.store.lock('backlog');
  if (unlock) return unlock;

  throw new FormicaryError(
    'work_running',
    '`formicary work` is running in this clone already.',
    'Use --parallel to do more at once.',
  );
}

/** Looking starts no process, so an idle watcher costs next to nothing between its fetches. */
function watcherOf({ items }: ProjectWork, { place }: Sources): Orders['watch'] {
  const look = async () => {
    const times = MOVING_PARTS.map(
      (path) => statSync(join(place.gitDir, path), { throwIfNoEntry: false })?.mtimeMs,
    );
    // A store that is away fails the next tick, which says so.
    return String([await items.version().catch(() => undefined), ...times]);
  };
  let seen: string | undefined;

  return async (ms, signal) => {
    for (const end = Date.now() + ms; !signal.aborted && Date.now() < end; ) {
      const before = seen;
      seen = await look();
      if (seen !== before) return;

      await sleep(Math.min(LOOK_EVERY_MS, end - Date.now()), undefined, { signal }).catch(() => undefined);
    }
  };
}

function whereIs(agent: AgentSettings): string {
  const { a2a, model } = agent;
  if (a2a) return addressOf(a2a).url;
  return model ? `${model.name} at ${model.url ?? model.api}` : (programOf(agent)?.run[0] ?? '');
}
