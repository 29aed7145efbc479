import type { ToolUse } from '../hosts/capabilities.js';
import type { Rule } from '../system/confinement/confinement.js';
import { AGENT_MARKS, shortEnvironment } from '../system/environment.js';
import type { StartOptions } from '../system/process-group.js';
import { type HostNeeds, hostIn } from './host-needs.js';
import { type AgentSettings, keyEnvOf, programOf } from './settings.js';

/** What the caller decides about an agent's programs. */
export interface Place extends Pick<StartOptions, 'confinement'> {
  /** What every program gets. The short environment, if left out. */
  env?: NodeJS.ProcessEnv;
  /** Variables that the settings give to one agent. No other gets them unasked. */
  reserved?: readonly string[];
}

export interface ConnectOptions extends Place {
  /** The folder that programs run in. */
  root: string;
  /** Takes the tool calls of each attempt that a program tells of, whether it succeeds or not. Never rejects. */
  onAttempt?(attempt: AttemptCalls): Promise<void>;
}

export interface AttemptCalls {
  idempotencyKey: string;
  root: string;
  cwd: string;
  /** With their arguments and output, which are not to be stored. */
  uses: readonly ToolUse[];
}

/** How each program of an agent is started: where, with what environment, and how confined. */
export function launchOptions(
  agent: AgentSettings,
  { root, ...place }: ConnectOptions,
  { cwd = root, idempotencyKey }: { cwd?: string; idempotencyKey?: string } = {},
): StartOptions {
  const env = { ...environmentOf(agent, place), FORMICARY_IDEMPOTENCY_KEY: idempotencyKey };
  if (!place.confinement) return { cwd, env };

  // What the caller made writable stays so.
  const given = place.confinement.rules;
  const isWritable = ({ path }: Rule) => given.findLast((rule) => rule.path === path)?.access === 'write';
  const rules = [...given, ...(hostOf(agent)?.rules() ?? []).filter((rule) => !isWritable(rule))];

  return { cwd, env, confinement: { rules, hasOwnSandbox: hasOwnSandbox(agent) } };
}

/** Whose money an agent spends, in words. Nothing where we cannot tell. */
export function whoPays(agent: AgentSettings, place: Place = {}): string | undefined {
  const [modelKey] = modelKeyOf(agent);
  if (modelKey) return `the API key in ${modelKey}`;

  const host = hostOf(agent);
  if (!host) return undefined;

  const env = environmentOf(agent, place);
  const [, cloud] =
    Object.entries(host.clouds ?? {}).find(([name]) => !/^(|0|false)$/.test(env[name] ?? '')) ?? [];
  const key = host.keys.find((name) => env[name]);
  const payer =
    cloud ??
    (key && `the API key in ${key}`) ??
    host.subscription(env) ??
    'the account that it is set up with';

  const heldBack = host.keys.find((name) => process.env[name] && !env[name]);
  return heldBack && !key
    ? `${payer} (${heldBack} is held back: name it in the agent's env to pay with it)`
    : payer;
}

/** The variables that the settings give to one agent or another. */
export function reservedKeys(agents: readonly AgentSettings[]): string[] {
  return agents.flatMap((agent) => [...modelKeyOf(agent), ...(agent.env ?? [])]);
}

function environmentOf(
  agent: AgentSettings,
  { env = shortEnvironment(), reserved = [] }: Place,
): NodeJS.ProcessEnv {
  const host = hostOf(agent);
  const keys = host?.keys ?? [];

  // A key that is there for something else would move a host from its subscription to billing by the token.
  const isSubscribed = host?.subscription(process.env) !== undefined;
  const isOwn = (name: string) =>
    keys.includes(name) ? !isSubscribed && !reserved.includes(name) : host?.variables.test(name);

  const shared = Object.entries(env).filter(([name]) => !(isSubscribed && keys.includes(name)));
  const own = Object.entries(process.env).filter(([name]) => agent.env?.includes(name) || isOwn(name));
  return { ...Object.fromEntries([...shared, ...own]), ...AGENT_MARKS };
}

function modelKeyOf({ model }: AgentSettings): string[] {
  const name = model && keyEnvOf(model);
  return name ? [name] : [];
}

function hostOf(agent: AgentSettings): HostNeeds | undefined {
  return hostIn(wordsOf(agent));
}

/** Codex confines its model's commands unless its command line says otherwise. */
function hasOwnSandbox(agent: AgentSettings): boolean {
  const line = wordsOf(agent).join(' ');
  return (
    /\bcodex\b/.test(line) && /(--sandbox|-s)[ =]workspace-write/.test(line) && !/danger|--yolo/.test(line)
  );
}

/** Its preset, and then the words of its command line. */
function wordsOf(agent: AgentSettings): string[] {
  const { preset, run = [] } = programOf(agent) ?? {};
  return preset ? [preset, ...run] : run;
}
