import type { Agent } from '../council/agent.js';

export interface ClosableAgent extends Agent {
  /** Aborts what it is doing, and ends its processes and connections. */
  close(): Promise<void>;
}

/** The calls that an agent has under way, so that closing it can abort them and wait for their clean-up. */
export class Lifetime {
  readonly #calls = new Map<AbortController, Promise<unknown>>();

  /** `work` gets a signal that follows `signal`, and that is also aborted by `end`. */
  async run<Value>(
    signal: AbortSignal | undefined,
    work: (signal: AbortSignal) => Promise<Value>,
  ): Promise<Value> {
    signal?.throwIfAborted();

    const stop = new AbortController();
    const abort = () => stop.abort(signal?.reason);
    signal?.addEventListener('abort', abort);

    const done = work(stop.signal);
    this.#calls.set(stop, done);
    try {
      return await done;
    } finally {
      this.#calls.delete(stop);
      signal?.removeEventListener('abort', abort);
    }
  }

  async end(): Promise<void> {
    for (const stop of this.#calls.keys()) stop.abort();
    await Promise.allSettled(this.#calls.values());
  }
}
