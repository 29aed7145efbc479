import { hash, randomBytes } from 'node:crypto';
import { mkdirSync, realpathSync } from 'node:fs';
import { homedir, tmpdir, userInfo } from 'node:os';
import { join, sep } from 'node:path';
import { type ConnectedAgents, connectAgent, connectAgents } from '../../agents/connect.js';
import { programOf } from '../../agents/settings.js';
import { DAY_MS } from '../../base/time.js';
import { readOptions } from '../../council/options.js';
import { resolvePolicy } from '../../council/policy.js';
import { githubForge } from '../../forges/github.js';
import { TRAILER } from '../../pulse/main/commits.js';
import { pulseSettingsSchema } from '../../pulse/settings.js';
import type { Trails } from '../../trails/trails.js';
import { CommandChecker } from '../../work/check/check.js';
import { VENUE } from '../../work/item.js';
import type { Ports, Team } from '../../work/ports/ports.js';
import { Preparer } from '../../work/workspaces/preparer.js';
import { GitWorkspaces } from '../../work/workspaces/workspaces.js';
import { checkCommandFor, checkVariablesOf } from '../check.js';
import { Guidance } from '../guidance.js';
import { teachingAndTelling } from '../loop.js';
import { MaskingCouncil, masked } from '../masking.js';
import { openProjectTrails } from '../project-trails.js';
import { openSandbox, type Sandbox } from '../sandbox.js';
import { secretsAdded } from '../secrets.js';
import { readSettings, type Settings } from '../settings.js';
import { openCouncilStore } from '../stores.js';
import { teammatesAttempts } from '../team-record.js';
import { CheckoutWatch } from './checkout-watch.js';
import type { ProjectWork } from './project-work.js';
import { type Roles, rolesOf } from './roles.js';
import { workSettingsSchema } from './settings.js';
import { publishRecord } from './sharing.js';
import type { Sources } from './sources.js';

/** The ports of `work` for a project, with what the preflight needs to try them. */
export interface Wired extends Omit<Ports, keyof Sources>, Sources {
  settings: Settings;
  roles: Roles;
  sandbox: Sandbox;
  checker: CommandChecker;
  /** Aborted, with the reason, if the person's checkout changes while something runs unconfined. */
  checkoutChanged: AbortSignal;
}

/** Reads the settings and wires the ports. No agent is reached until a round needs it. */
export async function withPorts<Result>(
  work: ProjectWork,
  use: (ports: Wired) => Promise<Result>,
): Promise<Result> {
  const { project, items, note } = work;
  const settings = readSettings(project);
  const roles = rolesOf(settings);
  const { setup, copy, test, protect } = settings.work ?? workSettingsSchema.parse({});
  const pulse = settings.pulse ?? pulseSettingsSchema.parse({});

  const [sources, sandbox] = await Promise.all([work.openSources(), openSandbox(project, settings)]);
  const { place, backlog, repository } = sources;
  const running = { placeAt: sandbox.at, mask: (text: string) => sandbox.secrets.mask(text) };
  const home = homeOfWorkspaces(work, sources);

  const preparer = new Preparer({
    ...{ ...running, setup, copy, root: project.root, prefix: place.prefix },
    seconds: pulse.commandSeconds,
    cacheFolder: join(home, 'set-ups'),
  });
  const unwatched = new GitWorkspaces({ home, place, items, repository, preparer, note });
  const watch = new CheckoutWatch(place, preparer.copies);
  const workspaces = sandbox.isOn ? unwatched : watch.over(unwatched);

  const checker = new CommandChecker({
    ...{ ...running, place, backlog, workspaces, protect, capability: roles.capability },
    builds: { ...(pulse.build && { build: pulse.build }), ...pulse.fitness },
    test: test ?? pulse.test,
    program: checkCommandFor(settings.check, roles.capability),
    programVariables: checkVariablesOf(settings.check),
    reviewWords: reviewWordsOf(roles),
    seconds: {
      command: pulse.commandSeconds,
      program: resolvePolicy(settings.policy).timeoutsMs.check / 1000,
    },
    onStep: (id, text) =>
      items.store.transcribe(id, { kind: 'step', at: Date.now(), text }).catch(() => undefined),
  });

  const team = teamOf(work, settings, roles, sandbox);
  try {
    return await use({
      ...{ ...sources, settings, roles, sandbox, items, workspaces, checker, team, note },
      forge: githubForge({ root: project.root, remote: backlog.remote }),
      trailerOf: (id) => `${TRAILER}: ${id}`,
      mask: running.mask,
      secretsIn: (from, to) => secretsAdded(place.git, sandbox.secrets, { from, to }),
      checkoutChanged: watch.signal,
      now: Date.now,
      randomName: () => randomBytes(3).toString('hex'),
    });
  } finally {
    await team.close();
    await publishRecord(work, sources);
  }
}

function teamOf(
  { project }: ProjectWork,
  settings: Settings,
  roles: Roles,
  sandbox: Sandbox,
): Team & { close(): Promise<void> } {
  const { members, capability, quorum } = roles;
  const { constitution, seed, webhooks } = settings;
  const agents = members.map((member) => member.settings);
  const policy = resolvePolicy(settings.policy);
  const leaderCount = members.filter(({ leads }) => leads).length;

  let connected: Promise<ConnectedAgents> | undefined;
  let trails: Promise<Trails> | undefined;
  const guidance = async () => {
    trails ??= openProjectTrails(project);
    return new Guidance(await trails, agents, project.root);
  };

  return {
    members,
    capability,
    maxAttempts: policy.maxRounds + (policy.hasSpareRound && leaderCount > policy.maxRounds ? 1 : 0),
    needsAllReviewers: quorum === 'unanimous',

    async agents() {
      connected ??= connectAgents(agents, { ...sandbox.readOnly, root: project.root });
      return (await connected).agents.map((agent) => masked(agent, sandbox.secrets));
    },

    async withAgent(id, { folder, root }, use) {
      const [member] = agents.filter((agent) => agent.id === id);
      if (!member) throw new Error(`${id} is no longer among the agents.`);

      const agent = await connectAgent(member, {
        ...sandbox.at(folder),
        root,
        onAttempt: async (attempt) => (await guidance()).learnFrom(attempt, sandbox.secrets),
      });
      return use(masked(agent, sandbox.secrets)).finally(() => agent.close());
    },

    async openCouncil({ leaders, maxAttempts, skipsReviews, ...seated }) {
      const setup = readOptions({
        ...{ ...seated, constitution, seed },
        policy: {
          ...settings.policy,
          planner: undefined,
          maxRounds: maxAttempts,
          quorum: { default: quorum, overrides: { [capability]: skipsReviews ? 'none' : quorum } },
          // Each command of the check has its own limit, and the check may have to wait for its turn.
          timeoutsMs: { ...settings.policy.timeoutsMs, check: DAY_MS },
        },
        ...teachingAndTelling(await guidance(), webhooks),
      });
      return new MaskingCouncil(
        await openCouncilStore(project),
        { ...setup, leaders, venue: VENUE, teammates: () => teammatesAttempts(project) },
        sandbox.secrets,
      );
    },

    async close() {
      await (await connected?.catch(() => undefined))?.close();
      await (await trails?.catch(() => undefined))?.close();
    },
  };
}

function reviewWordsOf({ members }: Roles): string[] {
  return members.flatMap(({ settings }) => {
    const { run = [], review } = programOf(settings) ?? {};
    return review === true ? run : review || [];
  });
}

/** The user's folder for state, which outlasts a restart, unless that lies within the project. */
export function homeOfWorkspaces({ project }: ProjectWork, { place }: Pick<Sources, 'place'>): string {
  const name = hash('sha256', project.dataDir).slice(0, 12);
  const usual = join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'formicary', name);
  const home = usual.startsWith(place.git.folder + sep)
    ? join(tmpdir(), `formicary-${userInfo().uid}-${name}`)
    : usual;

  mkdirSync(home, { recursive: true, mode: 0o700 });
  return realpathSync(home);
}
