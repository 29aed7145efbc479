import { randomUUID } from 'node:crypto';
import type { Call, Conversation } from '../../trails/trails.js';
import type { Gateway } from './gateway.js';

/** Calls that stop for this long are taken for an answer, since a gateway never sees the real one. */
const ANSWERED_AFTER_MS = 1000;
/** After this long, a call no longer belongs to the task that was last stated. */
const TASK_OVER_AFTER_MS = 30 * 60_000;
/** Calls with no stated task are cut into runs at a pause. */
const UNSTATED_OVER_AFTER_MS = 2 * 60_000;
const MAX_UNSTORED_CALLS = 50;

/**
 * Turns one host's calls into tasks. A task starts when the model states it to get a hint. Calls made
 * without one still teach which tool follows which, and what fails.
 */
export class HostTasks {
  readonly #gateway: Gateway;
  /** Each is a conversation of its own: a model that states a like task is not a user who complains. */
  #stated: { id: string; activeAt: number } | undefined;
  #unstored: Call[] = [];
  #pause: NodeJS.Timeout | undefined;
  #told: Promise<unknown> = Promise.resolve();

  constructor(gateway: Gateway) {
    this.#gateway = gateway;
  }

  /** Starts a task, and gives its hint. */
  async state(text: string): Promise<string | undefined> {
    const available = [...(await this.#gateway.tools()).keys()];
    void this.end();
    const id = `gateway-${randomUUID()}`;
    this.#stated = { id, activeAt: Date.now() };

    const turn = await this.#tell(id, (conversation) => conversation.prompt({ text, available }));
    return turn?.hint;
  }

  loaded(capability: string, tokens: number): void {
    if (this.#stated)
      void this.#tell(this.#stated.id, (conversation) => conversation.loaded({ capability, tokens }));
  }

  /** The store is written in the next pause, so that no call waits for it. */
  returned(call: Call): void {
    if (this.#stated && Date.now() - this.#stated.activeAt > TASK_OVER_AFTER_MS) void this.end();
    if (this.#stated) this.#stated.activeAt = Date.now();

    const isFull = this.#unstored.push(call) >= MAX_UNSTORED_CALLS;
    const pauseMs = this.#stated ? ANSWERED_AFTER_MS : UNSTATED_OVER_AFTER_MS;

    clearTimeout(this.#pause);
    this.#pause = setTimeout(() => this.#store(), pauseMs).unref();
    if (isFull) setImmediate(() => this.#store());
  }

  async end(): Promise<void> {
    const stored = this.#store();
    const ended = this.#stated && this.#tell(this.#stated.id, (conversation) => conversation.end());

    this.#stated = undefined;
    await Promise.all([stored, ended]);
  }

  /** Work that has only ever paused on a failed call counts as given up. */
  async #store(): Promise<void> {
    const calls = this.#unstored.splice(0);
    const worked = calls.at(-1)?.ok;
    if (calls.length === 0) return;

    if (this.#stated) {
      await this.#tell(this.#stated.id, async (conversation) => {
        for (const call of calls) await conversation.returned(call);
        if (worked) await conversation.delivered();
      });
    } else {
      const outcome = worked ? 'accepted' : 'abandoned';
      await this.#gateway.learn((trails) =>
        trails.record({ id: randomUUID(), task: '', calls, outcome, guessed: true }),
      );
    }
  }

  /** In order, so that a task ends only after its calls are stored. */
  #tell<Result>(
    id: string,
    event: (conversation: Conversation) => Promise<Result>,
  ): Promise<Result | undefined> {
    const result = this.#told.then(() => this.#gateway.learn((trails) => event(trails.conversation({ id }))));
    this.#told = result;
    return result;
  }
}
