/** Has one agent propose backlog items from a requirements document. */
import { existsSync, mkdtempSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { abilitiesOf } from '../agents/abilities.js';
import { connectAgent } from '../agents/connect.js';
import { readReply } from '../agents/read-reply.js';
import type { AgentSettings } from '../agents/settings.js';
import { FormicaryError, messageOf, suggest } from '../base/errors.js';
import { type AgentEvent, AgentFailure, type Result } from '../council/agent.js';
import { GENERAL, sameName } from '../council/names.js';
import { readText } from '../pulse/artifacts/files.js';
import type { Imported } from '../pulse/import/merge.js';
import { planReply, readPlan } from '../pulse/plan/plan.js';
import type { Pulse } from '../pulse/pulse.js';
import type { Recorded } from '../pulse/work/record.js';
import { Git } from '../system/git.js';
import { ensureDataDir, locateProject, type Project } from '../system/locate.js';
import { openSandbox, type Sandbox } from './sandbox.js';
import { readSettings, type Settings } from './settings.js';

const MAX_BYTES = 400_000;
const TIMEOUT_MS = 30 * 60_000;

export interface PlanOptions {
  maxUsd: number;
  /** Default: `policy.planner`, or else the first agent whose cost is known. */
  agent?: string;
  signal: AbortSignal;
  onEvent?(event: AgentEvent): void;
}

export type Planned = { agent: string; costUsd?: number } & (
  | ({ kind: 'proposed' } & Recorded<Imported>)
  | { kind: 'failed'; why: string }
);

export async function plan(pulse: Pulse, path: string, options: PlanOptions): Promise<Planned> {
  const requirements = requirementsIn(path);
  const file = relative(realpathSync(pulse.root), realpathSync(path)).replaceAll('\\', '/');

  const project = locateProject(pulse.root);
  const settings = readSettings(project);
  const planner = plannerIn(settings, options.agent);
  const sandbox = await openSandbox(project, settings);

  const unconfined = abilitiesOf(planner).edits && (await sandbox.probe());
  if (unconfined) throw new FormicaryError('not_confined', unconfined, '');

  const prompt = sandbox.secrets.mask(await pulse.planPrompt(file, requirements));
  const agent = planner.id;
  let result: Result;
  try {
    result = await inCopyOf(project, (folder, root) =>
      ask(planner, sandbox, { folder, root, prompt }, options),
    );
  } catch (error) {
    if (!(error instanceof AgentFailure)) throw error;

    const why = sandbox.secrets.mask(messageOf(error));
    return { kind: 'failed', agent, costUsd: error.details.costUsd, why };
  }

  // The answer is paid for, so it is kept whatever becomes of it.
  const { output, costUsd } = result;
  const answer = sandbox.secrets.mask(typeof output === 'string' ? output : JSON.stringify(output ?? ''));
  const kept = join(ensureDataDir(project), 'last-plan.txt');
  writeFileSync(kept, answer);

  const reply = readReply(answer, planReply);
  if (!reply)
    return {
      kind: 'failed',
      agent,
      costUsd,
      why: `Its answer, which is in ${kept}, ends with no list of items.`,
    };
  return { kind: 'proposed', agent, costUsd, ...(await pulse.import(readPlan(reply, file))) };
}

function requirementsIn(path: string): string {
  const isFile = existsSync(path) && statSync(path).isFile();
  const text = isFile ? readText(path, MAX_BYTES).replace(/\r\n?/g, '\n').trim() : '';
  if (text) return text;

  const cause = isFile ? `${path} is empty.` : `There is no file ${path}.`;
  throw new FormicaryError('invalid_input', cause, 'Give a text file that says what is to be built.');
}

function plannerIn({ agents, policy }: Settings, named = policy.planner): AgentSettings {
  const isMetered = (agent: AgentSettings) => abilitiesOf(agent).reportsCost;
  const agent = named ? agents.find(({ id }) => sameName(id, named)) : (agents.find(isMetered) ?? agents[0]);

  if (!agent) {
    const ids = agents.map(({ id }) => id);
    const remedy = named && ids.length ? suggest(named, ids) : 'Add one to formicary.yaml.';
    throw new FormicaryError('invalid_input', `There is no agent${named ? ` "${named}"` : ''}.`, remedy);
  }
  if (!isMetered(agent)) {
    const cause = `${agent.id} reports no cost, so the cap cannot be kept.`;
    throw new FormicaryError('invalid_input', cause, 'Give it a costUsd in formicary.yaml: 0 if it is free.');
  }
  return agent;
}

/** The agent reads the last commit in a clone that is then thrown away, so nothing that it writes stays. */
async function inCopyOf<Value>(
  { root }: Project,
  work: (folder: string, root: string) => Promise<Value>,
): Promise<Value> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'formicary-plan-')));
  const [top, prefix = ''] = await new Git(root).lines('rev-parse', '--show-toplevel', '--show-prefix');

  try {
    if (top) {
      const git = new Git(folder);
      await git.run(['clone', '--quiet', '--shared', '--origin', 'origin', top, '.']);
      await git.run(['remote', 'remove', 'origin']);
    }
    return await work(folder, existsSync(join(folder, prefix)) ? join(folder, prefix) : folder);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function ask(
  planner: AgentSettings,
  sandbox: Sandbox,
  { folder, root, prompt }: { folder: string; root: string; prompt: string },
  { maxUsd, signal, onEvent }: PlanOptions,
): Promise<Result> {
  const agent = await connectAgent(planner, { root, ...sandbox.at(folder) });
  const id = `plan-${crypto.randomUUID()}`;
  const subtask = { id: 'plan', capability: GENERAL, dependsOn: [] };
  const stop = AbortSignal.any([signal, AbortSignal.timeout(agent.timeoutsMs?.execute ?? TIMEOUT_MS)]);
  let costUsd: number | undefined;

  try {
    return await agent.execute({
      task: { id, kind: 'task', description: prompt, subtasks: [subtask] },
      subtask,
      attempt: 1,
      inputs: {},
      feedback: [],
      idempotencyKey: id,
      limitUsd: maxUsd,
      signal: stop,
      onEvent(event) {
        if (event.kind === 'usage') costUsd = event.costUsd ?? costUsd;
        onEvent?.(sandbox.secrets.maskAll(event));
      },
    });
  } catch (error) {
    const details = error instanceof AgentFailure ? error.details : {};
    const why = signal.aborted
      ? 'It was interrupted.'
      : stop.aborted
        ? 'It ran out of time.'
        : messageOf(error);
    throw new AgentFailure(why, { ...details, costUsd: details.costUsd ?? costUsd });
  } finally {
    await agent.close();
  }
}
