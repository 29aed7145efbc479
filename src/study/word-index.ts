import { addTo, entryIn, sumOf } from '../base/collections.js';
import { stemOf, wordsOf } from '../base/similarity.js';

const PREFIX_LENGTH = 5;
/** Lengths depend on how rare each term is, so they are measured again once the index has grown by this much. */
const GROWTH = 1.1;

interface Entry<Item> {
  item: Item;
  place: number;
  counts: Map<string, number>;
  length: number;
}

/** Finds items by the TF-IDF cosine of their texts. It shares no ranking code with trails, whose rival it is. */
export class WordIndex<Item> {
  readonly #entries: Entry<Item>[] = [];
  readonly #postings = new Map<string, { entry: Entry<Item>; count: number }[]>();
  #measuredAt = 0;

  add(text: string, item: Item): void {
    const entry = { item, place: this.#entries.length, counts: countsIn(text), length: 1 };
    this.#entries.push(entry);
    for (const [term, count] of entry.counts) entryIn(this.#postings, term, () => []).push({ entry, count });

    entry.length = this.#lengthOf(entry.counts);
  }

  /** Best first. Of two that match equally, the later wins. */
  search(text: string): { item: Item; score: number }[] {
    this.#remeasure();
    const counts = countsIn(text);
    const products = new Float64Array(this.#entries.length);

    for (const [term, own] of counts) {
      const weight = own * this.#rarityOf(term) ** 2;
      for (const { entry, count } of this.#postings.get(term) ?? []) {
        products[entry.place] = (products[entry.place] as number) + weight * count;
      }
    }

    const length = this.#lengthOf(counts);
    return this.#entries
      .map((entry) => ({
        item: entry.item,
        score: (products[entry.place] as number) / (entry.length * length),
      }))
      .filter(({ score }) => score > 0)
      .reverse()
      .sort((a, b) => b.score - a.score);
  }

  #remeasure(): void {
    if (this.#entries.length <= this.#measuredAt * GROWTH) return;

    this.#measuredAt = this.#entries.length;
    for (const entry of this.#entries) entry.length = this.#lengthOf(entry.counts);
  }

  #rarityOf(term: string): number {
    return Math.log(1 + (1 + this.#entries.length) / (1 + (this.#postings.get(term)?.length ?? 0)));
  }

  #lengthOf(counts: ReadonlyMap<string, number>): number {
    return Math.sqrt(sumOf(counts, ([term, count]) => (count * this.#rarityOf(term)) ** 2));
  }
}

/** Stems, their pairs and the beginnings of long words, each with a dampened count. */
function countsIn(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  let previous: string | undefined;

  for (const word of wordsOf(text)) {
    const stem = stemOf(word);

    addTo(counts, stem, 1);
    if (previous) addTo(counts, `${previous} ${stem}`, 1);
    if (word.length > PREFIX_LENGTH) addTo(counts, `${word.slice(0, PREFIX_LENGTH)}-`, 1);
    previous = stem;
  }
  return new Map([...counts].map(([term, count]) => [term, 1 + Math.log(count)]));
}
