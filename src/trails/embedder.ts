import { FormicaryError } from '../base/errors.js';
import { hashText } from '../base/random.js';
import { abridged, unitVector } from '../base/similarity.js';
import { streams } from './facts.js';
import type { Entry, StoredEntry, TrailStore } from './store.js';

/** Turns texts into vectors whose cosine says how alike they are in meaning. */
export interface Embedder {
  /** Stored with the vectors. Change it whenever the model changes: texts are then embedded afresh. */
  id: string;
  embed(texts: string[]): Promise<ArrayLike<number>[]> | ArrayLike<number>[];
}

const RECENT_TEXTS = 64;
const BATCH = 64;

/** The vectors of one embedder. They are a cache of the texts, kept in the store under the embedder's id. */
export class Vectors {
  readonly id: string;
  readonly #embedder: Embedder;
  readonly #store: TrailStore;
  readonly #recent = new Map<string, number[]>();
  #descriptions: Map<string | undefined, Float32Array> | undefined;
  #size: number | undefined;

  constructor(embedder: Embedder, store: TrailStore) {
    this.id = embedder.id;
    this.#embedder = embedder;
    this.#store = store;
  }

  async ofText(text: string): Promise<Float32Array> {
    return unitVector(await this.#recentOrFresh(text));
  }

  /** The entry that keeps a task's vector. */
  async entryFor(scope: string | undefined, text: string, about: Pick<Entry, 'task' | 'user' | 'at'>) {
    const fact = { type: 'vector', vector: await this.#recentOrFresh(text) } as const;
    return { ...about, stream: streams.vectors(scope, this.id), key: about.task, fact };
  }

  /** By task id. A task that has no vector yet is embedded now, if its text was kept. */
  async ofTasks(scope: string | undefined, ids: readonly string[]): Promise<Map<string, Float32Array>> {
    const vectors = new Map<string, Float32Array>();
    const stream = streams.vectors(scope, this.id);

    for (const task of ids) {
      const stored = (await this.#store.read({ stream, task }))[0] ?? (await this.#embedTask(scope, task));
      if (stored?.fact.type === 'vector') vectors.set(task, this.#restore(stored.fact.vector));
    }
    return vectors;
  }

  async ofDescriptions(texts: readonly string[]): Promise<(Float32Array | undefined)[]> {
    const stream = streams.descriptionVectors(this.id);
    const keyOf = (text: string) => `${text.length}:${hashText(text)}`;
    this.#descriptions ??= this.#byKey(await this.#store.read({ stream }));

    const known = this.#descriptions;
    const missing = [...new Set(texts.filter((text) => !known.has(keyOf(text))))];

    for (let start = 0; start < missing.length; start += BATCH) {
      const batch = missing.slice(start, start + BATCH);
      const append = (await this.#embed(batch)).map((vector, index): Entry => {
        return { stream, key: keyOf(batch[index] as string), at: 0, fact: { type: 'vector', vector } };
      });

      await this.#store.write({ append });
      for (const [key, vector] of this.#byKey(append)) known.set(key, vector);
    }
    return texts.map((text) => known.get(keyOf(text)));
  }

  async #embedTask(scope: string | undefined, task: string): Promise<Entry | undefined> {
    const [kept]: StoredEntry[] = await this.#store.read({ stream: streams.texts(scope), task });
    if (kept?.fact.type !== 'text') return undefined;

    const entry = await this.entryFor(scope, kept.fact.text, { task, user: kept.user, at: kept.at });
    await this.#store.write({ append: [entry] });
    return entry;
  }

  #byKey(entries: readonly Entry[]): Map<string | undefined, Float32Array> {
    return new Map(
      entries.flatMap(({ key, fact }) => (fact.type === 'vector' ? [[key, this.#restore(fact.vector)]] : [])),
    );
  }

  async #recentOrFresh(text: string): Promise<number[]> {
    const vector = this.#recent.get(text) ?? ((await this.#embed([text]))[0] as number[]);
    if (this.#recent.size >= RECENT_TEXTS) this.#recent.clear();
    this.#recent.set(text, vector);
    return vector;
  }

  /** Rounded to a byte a dimension at once, so that a fresh vector and a stored one give the same advice. */
  async #embed(texts: string[]): Promise<number[][]> {
    const vectors = await this.#embedder.embed(texts.map((text) => abridged(text)));
    if (vectors?.length !== texts.length) throw this.#refusal('did not give one vector for each text');

    return vectors.map((vector) => {
      const values = Array.from(vector);
      if (!values.length || !values.every(Number.isFinite)) throw this.#refusal('gave no list of numbers');
      this.#checkSize(values);

      const largest = Math.max(...values.map(Math.abs)) || 1;
      return values.map((value) => Math.round((127 * value) / largest));
    });
  }

  #restore(values: number[]): Float32Array {
    this.#checkSize(values);
    return unitVector(values);
  }

  #checkSize({ length }: number[]): void {
    this.#size ??= length;
    if (length !== this.#size) throw this.#refusal(`has vectors of both ${this.#size} and ${length} numbers`);
  }

  #refusal(fault: string): FormicaryError {
    const remedy = 'Return one vector of a fixed size a text, and give each model its own id.';
    return new FormicaryError('invalid_embedder', `The embedder "${this.id}" ${fault}.`, remedy);
  }
}
