import { FormicaryError } from '../base/errors.js';
import { DAY_MS } from '../base/time.js';
import type { ServerStore } from '../stores/sqlite/server-store.js';

const REMEMBERED_MS = 7 * DAY_MS;

/** Answers a request that is sent again as it was answered first, without doing it twice, over a restart too. */
export class Retries {
  readonly #store: ServerStore;
  readonly #underWay = new Map<string, Promise<unknown>>();

  constructor(store: ServerStore) {
    this.#store = store;
  }

  /** `name` tells one request from another. One that was refused is tried afresh. */
  once(name: string, perform: () => Promise<unknown>): Promise<unknown> {
    const answer =
      this.#underWay.get(name) ?? this.#recallOr(name, perform).finally(() => this.#underWay.delete(name));

    this.#underWay.set(name, answer);
    return answer;
  }

  async #recallOr(name: string, perform: () => Promise<unknown>): Promise<unknown> {
    const now = Date.now();
    this.#store.forgetRequestsBefore(now - REMEMBERED_MS);
    if (!this.#store.beginRequest(name, now)) return this.#store.answerTo(name) ?? refuseToGuess();

    const answer = await perform().catch((error: unknown) => {
      this.#store.forgetRequest(name);
      throw error;
    });
    this.#store.finishRequest(name, answer);
    return answer;
  }
}

function refuseToGuess(): never {
  throw new FormicaryError(
    'outcome_unknown',
    'The server stopped while it had this request, and may have carried it out.',
    'Look whether it did. If not, send it under a new key.',
  );
}
