import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Agent, AgentFailure, type ExecuteRequest, type Result } from '../council/agent.js';
import type { Decision } from '../council/deliberation/decision.js';
import { ensureDataDir, type Project } from '../system/locate.js';
import { CheckoutEdits, type Edits } from './checkout-edits.js';

const MAX_NAMED_FILES = 10;

/** What changed in the checkout while one attempt ran. */
interface Entry extends Edits {
  root: string;
  key: string;
  taskId: string;
  subtaskId: string;
  /** Its result, if that waits for a person, and the entries that the person was told of. */
  held?: { agent: string; result: Result; keys: string[] };
}

/**
 * Under `run`, agents work in the person's checkout, where nothing tells their edits from the person's. So nothing
 * is ever undone. A result that would rest on a rejected attempt's edits waits for the person instead.
 */
export class RejectedEdits {
  readonly #project: Project;
  readonly #editors: readonly string[];
  readonly #folder: string;
  readonly #decisionOf: (taskId: string) => Promise<Decision>;

  /** `editors` are the ids of the agents that can change files. */
  constructor(
    project: Project,
    editors: readonly string[],
    decisionOf: (taskId: string) => Promise<Decision>,
  ) {
    this.#project = project;
    this.#editors = editors;
    this.#folder = join(project.dataDir, 'edits');
    this.#decisionOf = decisionOf;
  }

  watch(agent: Agent): Agent {
    const execute = (request: ExecuteRequest) => this.#execute(agent, request);
    return new Proxy(agent, { get: (_, name) => (name === 'execute' ? execute : Reflect.get(agent, name)) });
  }

  async #execute(agent: Agent, request: ExecuteRequest): Promise<Result> {
    const { task, subtask, idempotencyKey: key } = request;
    const { root } = this.#project;
    const isOurs = ({ taskId, subtaskId }: Entry) => taskId === task.id && subtaskId === subtask.id;

    // An agent that cannot edit may still pass the check by the edits of the one before it.
    const matters = this.#editors.includes(agent.id) || this.#entries().some(isOurs);
    const checkout = matters && (await CheckoutEdits.at(root));
    if (!checkout) return agent.execute(request);

    const waiting = this.#entries().find((entry) => isOurs(entry) && entry.held && entry.key !== key);
    const released = waiting && this.#release(waiting, agent, key);
    if (released) return released;

    // Stored first, so that an attempt that a crash repeats is measured from its first start.
    const before = this.#entries().find((entry) => entry.key === key)?.before ?? (await checkout.snapshot());
    const entry: Entry = { root, key, taskId: task.id, subtaskId: subtask.id, before, after: before };
    this.#save(entry);

    const startedAt = Date.now();
    let result: Result;
    try {
      result = await agent.execute(request);
    } finally {
      entry.after = await checkout.snapshot();
      if (entry.after === before) this.#forget(key);
      else this.#save(entry);
    }

    const left = await this.#leftOver(checkout, entry, startedAt);
    if (left.length === 0) return result;

    this.#save({ ...entry, held: { agent: agent.id, result, keys: left.map((each) => each.key) } });
    const { costUsd, tokens } = result;
    throw new AgentFailure(explain(left, agent, request), { costUsd, tokens, isQuestion: true });
  }

  /** Only a person starts an attempt after a question, so what is in the checkout now is there by their choice. */
  #release({ held, ...entry }: Entry, agent: Agent, key: string): Result | undefined {
    for (const each of held?.keys ?? []) this.#forget(each);
    if (held?.agent !== agent.id) return void this.#save(entry);

    this.#forget(entry.key);
    this.#save({ ...entry, key });
    return { ...held.result, costUsd: 0, tokens: 0 };
  }

  /** The earlier attempts that did not become a result, and whose edits the checkout still holds. */
  async #leftOver(checkout: CheckoutEdits, latest: Entry, startedAt: number) {
    const left: (Entry & { files: string[] })[] = [];

    for (const entry of this.#entries().filter(({ key }) => key !== latest.key)) {
      const fate = await this.#fateOf(entry);
      if (fate === 'open') continue;

      const holding = fate === 'rejected' ? await checkout.stillHolding(entry, latest.after, startedAt) : [];
      // What the person has committed since an earlier task is theirs.
      const isPast = entry.taskId !== latest.taskId && holding.length > 0;
      const uncommitted = isPast
        ? await checkout.changedFiles({ before: 'HEAD', after: latest.before })
        : holding;
      const files = holding.filter((file) => uncommitted.includes(file));

      if (files.length > 0) left.push({ ...entry, files });
      else this.#forget(entry.key);
    }
    return left;
  }

  async #fateOf({ taskId, subtaskId, key }: Entry): Promise<'open' | 'kept' | 'rejected'> {
    const decision = await this.#decisionOf(taskId).catch(() => undefined);
    const subtask = decision?.subtasks.find(({ id }) => id === subtaskId);
    const attempt = subtask?.attempts.find(({ idempotencyKey }) => idempotencyKey === key);
    if (!decision || !subtask || !attempt) return 'kept';
    if (attempt !== subtask.attempts.at(-1)) return 'rejected';
    if (subtask.status === 'committed') return 'kept';

    const isStopped = decision.status === 'failed' || decision.status === 'cancelled';
    return isStopped || attempt.verdict?.kind === 'rejected' ? 'rejected' : 'open';
  }

  /** Worktrees share the data folder, and each has its own edits. */
  #entries(): Entry[] {
    const names = existsSync(this.#folder) ? readdirSync(this.#folder) : [];

    return names
      .filter((name) => name.endsWith('.json'))
      .flatMap((name) => readEntry(join(this.#folder, name)))
      .filter(({ root }) => root === this.#project.root);
  }

  #save(entry: Entry): void {
    ensureDataDir(this.#project);
    mkdirSync(this.#folder, { recursive: true });

    const file = this.#fileOf(entry.key);
    writeFileSync(`${file}.draft`, JSON.stringify(entry));
    renameSync(`${file}.draft`, file);
  }

  #forget(key: string): void {
    rmSync(this.#fileOf(key), { force: true });
  }

  #fileOf(key: string): string {
    return join(this.#folder, `${hash('sha256', key).slice(0, 24)}.json`);
  }
}

/** Another process may have removed it since the folder was listed. */
function readEntry(file: string): Entry[] {
  try {
    return [JSON.parse(readFileSync(file, 'utf8'))];
  } catch {
    return [];
  }
}

function explain(
  left: readonly (Entry & { files: string[] })[],
  agent: Agent,
  request: ExecuteRequest,
): string {
  const { task, subtask } = request;
  const files = [...new Set(left.flatMap((entry) => entry.files))];
  const more = files.length > MAX_NAMED_FILES ? `, and ${files.length - MAX_NAMED_FILES} more` : '';
  const diffs = left.map(({ before, after }) => `\`git diff ${before.slice(0, 12)} ${after.slice(0, 12)}\``);
  const which = task.subtasks.length > 1 ? ` --subtask ${subtask.id}` : '';

  return [
    `The checkout still holds edits from the time of a rejected attempt, in ${files.slice(0, MAX_NAMED_FILES).join(', ')}${more}.`,
    `Some may be yours, so nothing was undone. See them with ${diffs.join(' and ')}, and undo those that you do not want.`,
    `Then \`formicary reassign ${task.id}${which} --to ${agent.id}\` has its result judged, without running it again.`,
  ].join(' ');
}
