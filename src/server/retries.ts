import { hash } from 'node:crypto';

const REMEMBERED = 1000;

/** Answers a request that is sent again under its `Idempotency-Key` as it was answered first, without doing it twice. */
export class Retries {
  readonly #answers = new Map<string, Promise<unknown>>();

  /** `request` holds all that tells one request from another. One that failed is tried afresh. */
  once<Answer>(request: unknown[], perform: () => Promise<Answer>): Promise<Answer> {
    const name = hash('sha256', JSON.stringify(request));
    const known = this.#answers.get(name);
    if (known) return known as Promise<Answer>;

    const answer = perform();
    this.#answers.set(name, answer);
    answer.catch(() => this.#answers.delete(name));

    const [oldest = ''] = this.#answers.keys();
    if (this.#answers.size > REMEMBERED) this.#answers.delete(oldest);
    return answer;
  }
}
