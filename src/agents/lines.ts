/** Joins the pieces of a stream into lines. One that outgrows `maxLength` is handed on in parts. */
export class Lines {
  readonly #take: (line: string) => void;
  readonly #maxLength: number;
  #rest = '';

  constructor(take: (line: string) => void, maxLength = 10_000) {
    this.#take = take;
    this.#maxLength = maxLength;
  }

  add(piece: string): void {
    const [first, ...others] = piece.split('\n');
    this.#rest += first;

    for (const next of others) {
      this.flush();
      this.#rest = next;
    }
    if (this.#rest.length > this.#maxLength) this.flush();
  }

  /** Blank lines are dropped. */
  flush(): void {
    const line = this.#rest.trimEnd();
    this.#rest = '';
    if (line) this.#take(line);
  }
}
