/** Runs work of one name in the order it was asked for, and work of different names side by side. */
export class Queues {
  readonly #tails = new Map<string, Promise<unknown>>();

  run<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
    const result = (this.#tails.get(name) ?? Promise.resolve()).then(work);
    const release = () => {
      if (this.#tails.get(name) === tail) this.#tails.delete(name);
    };
    const tail = result.then(release, release);

    this.#tails.set(name, tail);
    return result;
  }
}
