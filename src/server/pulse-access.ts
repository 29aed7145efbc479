import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { FormicaryError } from '../base/errors.js';
import { openPulse, type Pulse } from '../pulse/pulse.js';
import type { Token } from '../stores/tokens/store.js';

const FETCH_EVERY_MS = 15_000;
/** A read waits this long for the remote, and then shows what this clone knows. */
const FETCH_PATIENCE_MS = 2000;

type Actor = Pick<Token, 'name' | 'role'>;

/** The project's pulse, opened afresh for each call and as its caller. */
export class PulseAccess {
  readonly #root: string;
  readonly #log: Logger;
  #lastFetch = { at: Number.NEGATIVE_INFINITY, ended: Promise.resolve<unknown>(undefined) };
  #behindSince: number | undefined;
  #warnings: string[] = [];

  constructor(root: string, log: Logger) {
    this.#root = root;
    this.#log = log;
  }

  /** When the remote first failed to answer, unless it has answered since. */
  get behindSince(): number | undefined {
    return this.#behindSince;
  }

  /** What else may make the board other than it is, as of the last fetch. */
  get warnings(): string[] {
    return this.#warnings;
  }

  async actingAs({ name, role }: Actor): Promise<Pulse> {
    const pulse = await openPulse({ dir: this.#root, as: name, agent: role !== 'operator' });
    if (pulse.isSetUp() || (await pulse.list()).length > 0) return pulse;

    const remedy = 'Start one with `formicary pulse init`.';
    throw new FormicaryError('no_backlog', 'This project has no backlog.', remedy);
  }

  /** With what other clones have recorded lately. */
  async readBy(actor: Actor): Promise<Pulse> {
    const pulse = await this.actingAs(actor);

    if (Date.now() - this.#lastFetch.at > FETCH_EVERY_MS) {
      const ended = Promise.race([this.#fetch(pulse), sleep(FETCH_PATIENCE_MS, undefined, { ref: false })]);
      this.#lastFetch = { at: Date.now(), ended };
    }
    await this.#lastFetch.ended;
    return pulse;
  }

  async #fetch(pulse: Pulse): Promise<void> {
    const startedAt = Date.now();
    const isReached = await pulse
      .refresh()
      .catch((error) => this.#log.warn({ err: error }, 'pulse did not fetch'));

    this.#warnings = pulse.warnings();
    this.#behindSince = isReached ? undefined : (this.#behindSince ?? startedAt);
  }
}
