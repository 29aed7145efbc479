import { type AgentSettings, programOf } from '../agents/settings.js';
import type { Agent } from '../council/agent.js';
import type { AttemptSummary, Decision } from '../council/deliberation/decision.js';
import { GOOD_ENOUGH } from '../council/ledger/entries.js';
import type { HintRequest } from '../council/options.js';
import type { Subtask, Task } from '../council/task.js';
import { discover } from '../hosts/discovery/discover.js';
import { isPresent } from '../hosts/discovery/presence.js';
import { type Host, hosts } from '../hosts/hosts.js';
import { registerNew } from '../hosts/learner.js';
import type { CapabilityKind, Outcome, Trails } from '../trails/trails.js';

/** What trails say to a leader, and what they learn from the verdict on its attempt. */
export class Guidance {
  readonly #trails: Trails;
  readonly #agents: readonly AgentSettings[];
  readonly #root: string;

  constructor(trails: Trails, agents: readonly AgentSettings[], root: string) {
    this.#trails = trails;
    this.#agents = agents;
    this.#root = root;
  }

  /** The hint for a leader, over the tools that it has. An attempt's idempotency key is its run's id in trails. */
  async hintFor({ task, subtask, leader, idempotencyKey }: HintRequest): Promise<string | undefined> {
    const host = this.#hostOf(leader.id);
    const available = await (host ? this.#presentIn(host) : this.#listedBy(leader));
    if (available.length === 0) return undefined;

    return (await this.#trails.hint({ id: idempotencyKey, task: workIn(task, subtask), available })).hint;
  }

  /** Tells trails how each attempt was judged. Run ids make it safe to do again. */
  async teach({ task, subtasks }: Decision): Promise<void> {
    const trails = this.#trails;

    for (const subtask of task.subtasks) {
      for (const attempt of subtasks.find(({ id }) => id === subtask.id)?.attempts ?? []) {
        const { idempotencyKey: id, agent, calls, tokens, truth } = attempt;
        const outcome = outcomeOf(attempt);
        if (!outcome || !calls) continue;

        if (this.#hostOf(agent)) {
          await registerNew(
            trails,
            calls.map((call) => ({ ...call, kind: kindOf(call.capability) })),
          );
        }
        await trails.record({ id, task: workIn(task, subtask), calls, tokens, outcome });
        if (truth !== undefined) await trails.verdict({ taskId: id, outcome });
      }
    }
  }

  #hostOf(agent: string): Host | undefined {
    const settings = this.#agents.find(({ id }) => id === agent);
    const preset = settings && programOf(settings)?.preset;
    return preset && hosts[preset];
  }

  async #listedBy(leader: Agent): Promise<string[]> {
    const tools = (await leader.listTools?.()) ?? [];
    if (tools.length > 0) await this.#trails.register(tools);
    return tools.map(({ id }) => id);
  }

  /** A coding host has no list of its commands. It has whatever trails know, but for what its settings rule out. */
  async #presentIn(host: Host): Promise<string[]> {
    const found = discover([host], this.#root);
    await this.#trails.register(found.skills);

    const known = await this.#trails.catalogue();
    return known.filter((each) => isPresent(each, found)).map(({ id }) => id);
  }
}

/** The council keeps a call's id and not its kind, but a host's ids begin with theirs. */
function kindOf(id: string): CapabilityKind {
  if (id.startsWith('mcp__')) return 'mcp';
  if (id.startsWith('skill:')) return 'skill';
  return id.startsWith('agent:') ? 'agent' : 'tool';
}

function outcomeOf({ truth, verdict }: AttemptSummary): Outcome | undefined {
  if (truth !== undefined && truth >= GOOD_ENOUGH) return 'accepted';
  if (truth !== undefined) return truth > 0 ? 'iterated' : 'abandoned';
  if (!verdict || verdict.kind === 'unjudged') return undefined;
  return verdict.kind === 'accepted' ? 'accepted' : 'abandoned';
}

/** The subtasks of one task share its description, so trails are given what tells them apart. */
function workIn(task: Task, { capability, description }: Subtask): string {
  if (task.subtasks.length === 1) return description ?? task.description;
  return description ?? `${capability}: ${task.description}`;
}
