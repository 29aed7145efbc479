import { termsOf } from '../base/similarity.js';
import { addTo, entryIn } from '../trails/collections.js';

/** Finds items by the rare terms that their texts share with a query. */
export class WordIndex<Item> {
  readonly #entries: { item: Item; length: number }[] = [];
  readonly #postings = new Map<number, number[]>();

  add(text: string, item: Item): void {
    const terms = termsOf(text);
    for (const term of terms) entryIn(this.#postings, term, () => []).push(this.#entries.length);
    this.#entries.push({ item, length: terms.length });
  }

  /** Best first. Of two that match equally, the later wins. */
  search(text: string): { item: Item; score: number }[] {
    const totals = new Map<number, number>();

    for (const term of termsOf(text)) {
      const holders = this.#postings.get(term) ?? [];
      const rarity = Math.log(1 + this.#entries.length / holders.length);
      for (const holder of holders) addTo(totals, holder, rarity);
    }

    return [...totals]
      .map(([place, total]) => {
        const { item, length } = this.#entries[place] as { item: Item; length: number };
        return { place, item, score: total / Math.sqrt(length) };
      })
      .sort((a, b) => b.score - a.score || b.place - a.place);
  }
}
