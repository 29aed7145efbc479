const LIMIT = 20_000;

/** A map that keeps only the entries that were last used. */
export class Recent<Value> {
  readonly #values = new Map<string, Value>();

  get(key: string): Value | undefined {
    const value = this.#values.get(key);
    return value && this.set(key, value);
  }

  set(key: string, value: Value): Value {
    this.#values.delete(key);
    this.#values.set(key, value);

    const [oldest = key] = this.#values.keys();
    if (this.#values.size > LIMIT) this.#values.delete(oldest);
    return value;
  }
}
