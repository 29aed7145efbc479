import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { type Place, reservedKeys, whoPays } from '../agents/launch.js';
import type { AgentSettings } from '../agents/settings.js';
import type { Secrets } from '../base/secrets.js';
import { type Rule, rulesFor } from '../system/confinement/confinement.js';
import { probeConfinement } from '../system/confinement/probe.js';
import { type SandboxSettings, sandboxOptionsOf } from '../system/confinement/settings.js';
import { holdsLogIn, makeFirstCaches, usualRules } from '../system/confinement/usual-rules.js';
import { shortEnvironment } from '../system/environment.js';
import { Git } from '../system/git.js';
import { ensureDataDir, type Project } from '../system/locate.js';
import { knownSecrets } from './secrets.js';

/** How a project runs code that an agent wrote. */
export interface Sandbox {
  /** False under `work.sandbox: off`. The environment is short, and secrets are known, either way. */
  isOn: boolean;
  secrets: Secrets;
  /** Why the confinement does not hold on this machine, with the remedy. Nothing if it holds, or is off. */
  probe(): Promise<string | undefined>;
  /** Options for `runToEnd` and `connectAgent` that let a program write in `folder`, and start it there. */
  at(folder: string): Place & { cwd: string };
  /** The same with no folder to write in, for agents that only bid and vote. */
  readOnly: Place;
  /** Whose money an agent spends, such as "your Claude subscription". Nothing where we cannot tell. */
  whoPays(agent: AgentSettings): string | undefined;
}

interface Settings {
  agents: readonly AgentSettings[];
  work?: { sandbox?: SandboxSettings; copy?: readonly string[] };
}

export async function openSandbox(project: Project, settings: Settings): Promise<Sandbox> {
  const { confine, env: named, readable, writable } = sandboxOptionsOf(settings.work?.sandbox);
  const reserved = reservedKeys(settings.agents);
  const fromRoot = (path: string) => resolve(project.root, path.replace(/^~(?=\/|$)/, homedir()));

  // Only a folder that exists can be hidden or made writable.
  ensureDataDir(project);
  if (confine) makeFirstCaches(project.root);

  const rules = [
    ...usualRules(),
    ...(await projectRules(project)),
    ...rulesFor('read', readable.map(fromRoot)),
    ...rulesFor('write', writable.map(fromRoot)),
    ...rulesFor('hide', [project.dataDir]),
  ];

  const placeWith = (more: readonly Rule[]): Place => ({
    // Gemini CLI works only in a folder that it trusts, and nobody has been asked about a new one.
    env: { ...shortEnvironment(named), GEMINI_CLI_TRUST_WORKSPACE: 'true' },
    confinement: confine ? { rules: [...rules, ...more] } : undefined,
    reserved,
  });

  return {
    isOn: confine,
    secrets: await knownSecrets(project, settings),

    async probe() {
      if (!confine) return undefined;

      const missing = writable.find((path) => !existsSync(fromRoot(path)));
      if (missing) return `work.sandbox.writable names ${missing}, which does not exist. Make it first.`;

      const fault = await probeConfinement(rules);
      return fault && `${fault} To let agents run with all your rights instead, set \`work.sandbox: off\`.`;
    },

    at: (folder) => ({ ...placeWith(rulesFor('write', [folder])), cwd: folder }),
    readOnly: placeWith([]),
    whoPays: (agent) => whoPays(agent, placeWith([])),
  };
}

/** The checkout and git's objects stay readable wherever they lie. Settings that hold a log-in do not. */
async function projectRules({ root }: Project): Promise<Rule[]> {
  const git = new Git(root);
  const [top, gitDir] = await git.lines(
    'rev-parse',
    '--path-format=absolute',
    '--show-toplevel',
    '--git-common-dir',
  );
  const inHome = ['.gitconfig', '.config/git/config', '.npmrc', '.yarnrc.yml'].map((file) =>
    join(homedir(), file),
  );
  const settingsFiles = [join(gitDir ?? root, 'config'), ...inHome];

  return [...rulesFor('read', [root, top, gitDir]), ...rulesFor('hide', settingsFiles.filter(holdsLogIn))];
}
