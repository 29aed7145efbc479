/** Lets checks run side by side, and gives one that failed in company a second run alone: they may share a port. */
export class Turns {
  readonly #running = new Set<{ hadCompany: boolean; ended: Promise<unknown> }>();
  /** Settles when all who have asked to be alone so far have had their turn. */
  #alone: Promise<unknown> = Promise.resolve();

  async run<Result>(work: () => Promise<Result>, isGood: (result: Result) => boolean): Promise<Result> {
    for (let waitedFor: unknown; waitedFor !== this.#alone; await waitedFor) waitedFor = this.#alone;

    const working = work();
    const turn = { hadCompany: this.#running.size > 0, ended: working };
    for (const other of this.#running) other.hadCompany = true;
    this.#running.add(turn);

    const result = await working.finally(() => this.#running.delete(turn));
    if (isGood(result) || !turn.hadCompany) return result;

    const again = this.#alone
      .then(() => Promise.allSettled([...this.#running].map(({ ended }) => ended)))
      .then(work);
    this.#alone = again.catch(() => undefined);
    return again;
  }
}
