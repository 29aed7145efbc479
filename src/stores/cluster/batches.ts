interface Call<Input, Output> {
  input: Input;
  resolve(output: Output): void;
  reject(error: unknown): void;
}

export interface BatchLimits {
  size: number;
  atOnce: number;
}

/** Joins the calls that wait at one moment into one request. A call never joins a request that has left. */
export class Batches<Input, Output> {
  readonly #limits: BatchLimits;
  readonly #send: (inputs: Input[]) => Promise<Output[]>;
  readonly #waiting: Call<Input, Output>[] = [];
  #senders = 0;

  /** `send` answers each input in its place. */
  constructor(limits: BatchLimits, send: (inputs: Input[]) => Promise<Output[]>) {
    this.#limits = limits;
    this.#send = send;
  }

  add(input: Input): Promise<Output> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ input, resolve, reject });
      if (this.#senders === this.#limits.atOnce) return;

      this.#senders += 1;
      setImmediate(() => void this.#sendAll());
    });
  }

  async #sendAll(): Promise<void> {
    while (this.#waiting.length > 0) {
      const calls = this.#waiting.splice(0, this.#limits.size);

      try {
        const outputs = await this.#send(calls.map(({ input }) => input));
        for (const [index, { resolve }] of calls.entries()) resolve(outputs[index] as Output);
      } catch (error) {
        // A long queue must not wait out one time-out for each batch in it.
        for (const { reject } of [...calls, ...this.#waiting.splice(0)]) reject(error);
      }
    }
    this.#senders -= 1;
  }
}
