import { setTimeout as sleep } from 'node:timers/promises';
import { FormicaryError } from '../base/errors.js';
import type { Council } from '../council/council.js';

const DRAIN_POLL_MS = 50;

/** The one door by which work enters this server, whatever the protocol. */
export class Intake {
  readonly #council: Council;
  readonly #limit: number;
  /** Work that is let in and not stored yet, which the council does not count. */
  #entering = 0;
  #isDraining = false;

  constructor(council: Council, limit: number) {
    this.#council = council;
    this.#limit = limit;
  }

  get isDraining(): boolean {
    return this.#isDraining;
  }

  get load(): number {
    return this.#council.running().length + this.#entering;
  }

  /** Runs `start` if there is room. It must resolve once the work is stored, and not wait for its end. */
  async admit<Result>(start: () => Promise<Result>): Promise<Result> {
    if (this.#isDraining) throw drainingError();
    if (this.load >= this.#limit) {
      const cause = `The server is running its limit of ${this.#limit} tasks.`;
      throw new FormicaryError('queue_full', cause, 'Try again when one has ended.');
    }

    this.#entering += 1;
    try {
      return await start();
    } finally {
      this.#entering -= 1;
    }
  }

  /** Lets nothing more in, and waits for the running tasks until `deadline` or until `hurry` is aborted. */
  async drain(deadline: number, hurry?: AbortSignal): Promise<void> {
    this.#isDraining = true;
    while (this.load > 0 && Date.now() < deadline && !hurry?.aborted) await sleep(DRAIN_POLL_MS);
  }
}

export function drainingError(): FormicaryError {
  return new FormicaryError('draining', 'The server is shutting down.', 'Try again, or try another server.');
}
