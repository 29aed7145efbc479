import type { AttemptCalls } from '../agents/launch.js';
import { type AgentSettings, programOf } from '../agents/settings.js';
import { paragraphs } from '../base/phrases.js';
import type { Secrets } from '../base/secrets.js';
import type { Agent } from '../council/agent.js';
import type { AttemptSummary, Decision } from '../council/deliberation/decision.js';
import { GOOD_ENOUGH } from '../council/ledger/entries.js';
import type { HintRequest } from '../council/options.js';
import type { Subtask, Task } from '../council/task.js';
import { isRouteStep, kindOf } from '../hosts/capabilities.js';
import { discover } from '../hosts/discovery/discover.js';
import { hintableIn } from '../hosts/discovery/presence.js';
import { type Host, hosts } from '../hosts/hosts.js';
import { lessonsFor, registerNew } from '../hosts/learner.js';
import { SessionWatch } from '../hosts/session-watch.js';
import type { Outcome, Trails } from '../trails/trails.js';

/** What trails say to a leader, and what they learn from its attempt and from the verdict on it. */
export class Guidance {
  readonly #trails: Trails;
  readonly #agents: readonly AgentSettings[];
  readonly #root: string;

  constructor(trails: Trails, agents: readonly AgentSettings[], root: string) {
    this.#trails = trails;
    this.#agents = agents;
    this.#root = root;
  }

  /** For a leader that runs here as a program, the project's lessons. For any, a route over the tools that it has. */
  async hintFor(request: HintRequest): Promise<string | undefined> {
    const lessons = this.#isProgram(request.leader.id)
      ? await lessonsFor(this.#trails, this.#root)
      : undefined;
    return paragraphs(lessons, await this.#routeFor(request)) || undefined;
  }

  /** An attempt is a session. A command that could not run is a lesson whatever the verdict. */
  async learnFrom({ idempotencyKey: id, root, cwd, uses }: AttemptCalls, secrets: Secrets): Promise<void> {
    const watch = new SessionWatch(root);
    const observations = uses
      .flatMap((use) => watch.read(use, cwd))
      .filter((observation) => Object.values(observation).every((name) => secrets.mask(name) === name));
    if (observations.length === 0) return;

    await this.#trails.lessons.learn({ reports: [{ session: id, taskId: id, observations }] }).catch(() => {
      // A fault of the store must not cost an attempt that has been paid for. Teaching the verdict reports it.
    });
  }

  /** Tells trails how each attempt was judged. Run ids make it safe to do again. */
  async teach({ task, subtasks }: Decision): Promise<void> {
    const trails = this.#trails;

    for (const subtask of task.subtasks) {
      for (const attempt of subtasks.find(({ id }) => id === subtask.id)?.attempts ?? []) {
        const { idempotencyKey: id, agent, calls, tokens, truth } = attempt;
        const outcome = outcomeOf(attempt);
        if (!outcome || !calls) continue;

        const isProgram = this.#isProgram(agent);
        if (isProgram) {
          await registerNew(
            trails,
            calls.map((call) => ({ ...call, kind: kindOf(call.capability) })),
          );
        }
        const route = isProgram ? calls.filter(isRouteStep) : calls;
        await trails.record({ id, task: workIn(task, subtask), calls: route, tokens, outcome });
        if (truth !== undefined) await trails.verdict({ taskId: id, outcome });
      }
    }
  }

  /** An attempt's idempotency key is its run's id in trails. */
  async #routeFor({ task, subtask, leader, idempotencyKey }: HintRequest): Promise<string | undefined> {
    const host = this.#hostOf(leader.id);
    const available = await (host ? this.#presentIn(host) : this.#listedBy(leader));
    if (available.length === 0) return undefined;

    return (await this.#trails.hint({ id: idempotencyKey, task: workIn(task, subtask), available })).hint;
  }

  #isProgram(agent: string): boolean {
    return this.#agents.some((settings) => settings.id === agent && programOf(settings));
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

  /** A coding host has no list of its tools. It has whatever trails know, but for what its settings rule out. */
  async #presentIn(host: Host): Promise<string[]> {
    const found = discover([host], this.#root);
    await this.#trails.register(found.skills);
    return hintableIn(this.#trails, found);
  }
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
