import { entryIn, sumOf } from '../../base/collections.js';
import { dot, kindOfTerm, TERM_KINDS, termsOf } from '../../base/similarity.js';
import { argumentText, partsOf } from '../catalogue.js';
import type { RegisteredCapability } from '../inputs.js';

/** A task or a query, as similarity sees it. */
export interface Topic {
  terms: readonly number[];
  vector?: Float32Array | undefined;
}

/** By kind of term: a word, its beginning, a pair of words, a filler. */
const TERM_WEIGHTS = [1, 0.7, 0.6, 0.4];

export function weightOfTerm(term: number, textsWithIt: number, texts: number): number {
  return (TERM_WEIGHTS[kindOfTerm(term)] as number) * Math.log(1 + (texts + 1) / (textsWithIt + 1));
}

/** A term that more texts than this have, and over a quarter of all, tells none apart. */
const COMMONPLACE = 150;

/** The stretch of `TermIndex`'s two lists that belongs to one term. */
interface Posting {
  start: number;
  count: number;
}

/** TF-IDF cosine over a fixed list of texts, each given as the strength of its terms. */
class TermIndex {
  readonly #postings = new Map<number, Posting>();
  readonly #slots: Uint32Array;
  readonly #weights: Float64Array;
  readonly #size: number;

  constructor(texts: readonly Map<number, number>[]) {
    this.#size = texts.length;
    for (const text of texts) for (const term of text.keys()) this.#postingOf(term).count += 1;

    // Each stretch is filled from its end, which leaves `start` where it begins.
    let end = 0;
    for (const posting of this.#postings.values()) {
      end += posting.count;
      posting.start = end;
    }
    this.#slots = new Uint32Array(end);
    this.#weights = new Float64Array(end);

    texts.forEach((text, slot) => {
      const weighed = [...text].map(([term, strength]) => ({ term, weight: strength * this.weightOf(term) }));
      const length = Math.sqrt(sumOf(weighed, ({ weight }) => weight ** 2));

      for (const { term, weight } of weighed) {
        const at = --this.#postingOf(term).start;
        this.#slots[at] = slot;
        this.#weights[at] = weight / length;
      }
    });
  }

  weightOf(term: number): number {
    const posting = this.#postings.get(term);
    return posting ? weightOfTerm(term, posting.count, this.#size) : 0;
  }

  /** `emphasis` scales each term of the query. Terms that no text has are left out of the query's length. */
  match(terms: readonly number[], emphasis?: readonly number[]): Float64Array {
    const scores = new Float64Array(this.#size);
    let squares = 0;

    terms.forEach((term, index) => {
      const posting = this.#postings.get(term);
      if (!posting || posting.count > Math.max(COMMONPLACE, this.#size / 4)) return;

      const { start, count } = posting;
      const weight = weightOfTerm(term, count, this.#size) * (emphasis?.[index] ?? 1);
      squares += weight ** 2;
      for (let at = start; at < start + count; at++) {
        (scores[this.#slots[at] as number] as number) += weight * (this.#weights[at] as number);
      }
    });

    const length = Math.sqrt(squares) || 1;
    for (let slot = 0; slot < scores.length; slot++) (scores[slot] as number) /= length;
    return scores;
  }

  #postingOf(term: number): Posting {
    return entryIn(this.#postings, term, () => ({ start: 0, count: 0 }));
  }
}

export interface Described {
  capability: RegisteredCapability;
  family: string;
  /** The words of its name. */
  nameTerms: number[];
  /** Every term of its id, description and arguments, and how strongly it stands there. */
  terms: Map<number, number>;
  vector: Float32Array | undefined;
}

/** What a catalogue says about itself, indexed. Results are by slot: a capability's place in `all`. */
export class Descriptions {
  readonly all: readonly Described[];
  readonly slotOf: ReadonlyMap<string, number>;
  readonly #index: TermIndex;
  readonly #slots = new WeakMap<object, number[]>();

  constructor(
    capabilities: readonly RegisteredCapability[],
    vectors: readonly (Float32Array | undefined)[] = [],
  ) {
    this.all = capabilities.map((capability, slot) => describe(capability, vectors[slot]));
    this.slotOf = new Map(capabilities.map(({ id }, slot) => [id, slot]));
    this.#index = new TermIndex(this.all.map(({ terms }) => terms));
  }

  get(id: string): Described | undefined {
    return this.all[this.slotOf.get(id) ?? -1];
  }

  /** The slot of each, or -1. The answer is remembered, so the list may grow but its ids must stay in their places. */
  slotsOf(list: readonly { id: string }[]): readonly number[] {
    const slots = this.#slots.get(list) ?? [];
    this.#slots.set(list, slots);

    for (const { id } of list.slice(slots.length)) slots.push(this.slotOf.get(id) ?? -1);
    return slots;
  }

  weightOf(term: number): number {
    return this.#index.weightOf(term);
  }

  byWords(terms: readonly number[], emphasis?: readonly number[]): Float64Array {
    return this.#index.match(terms, emphasis);
  }

  byMeaning(vector: Float32Array): Float64Array {
    return Float64Array.from(this.all, (each) => (each.vector ? dot(each.vector, vector) : 0));
  }

  /** The cosine of each description and the topic: by meaning where there is an embedder, else by words. */
  relevance({ terms, vector }: Topic): Float64Array {
    return vector ? this.byMeaning(vector) : this.byWords(terms);
  }
}

const STRENGTHS = { id: 1.5, description: 1, arguments: 0.5 };

function describe(capability: RegisteredCapability, vector: Float32Array | undefined): Described {
  const { family, name } = partsOf(capability.id);
  const terms = new Map<number, number>();
  const add = (text: string, strength: number) => {
    for (const term of termsOf(text)) terms.set(term, (terms.get(term) ?? 0) + strength);
  };

  add(capability.id, STRENGTHS.id);
  add(capability.description, STRENGTHS.description);
  add(argumentText(capability), STRENGTHS.arguments);

  const nameTerms = termsOf(name).filter((term) => kindOfTerm(term) === TERM_KINDS.word);
  return { capability, family, nameTerms, terms, vector };
}
