/** The value at `key`, which is made and stored if it is not there. */
export function entryIn<Key, Value>(map: Map<Key, Value>, key: Key, make: () => Value): Value {
  let value = map.get(key);
  if (value === undefined) {
    value = make();
    map.set(key, value);
  }
  return value;
}

export function addTo<Key>(totals: Map<Key, number>, key: Key, amount: number): void {
  totals.set(key, (totals.get(key) ?? 0) + amount);
}

export function sumOf<Item>(items: Iterable<Item>, amountOf: (item: Item) => number): number {
  let total = 0;
  for (const item of items) total += amountOf(item);
  return total;
}

/** The indexes of the `count` highest positive scores, highest first. Of equal scores, the later wins. */
export function highest(scores: ArrayLike<number>, count: number): number[] {
  const best: number[] = [];
  let threshold = 0;

  for (let index = scores.length - 1; index >= 0; index--) {
    const score = scores[index] as number;
    if (score <= threshold) continue;

    let place = Math.min(best.length, count - 1);
    for (; place > 0 && (scores[best[place - 1] as number] as number) < score; place--) {
      best[place] = best[place - 1] as number;
    }
    best[place] = index;
    if (best.length === count) threshold = scores[best[count - 1] as number] as number;
  }
  return best;
}

export function quantile(values: readonly number[], share: number): number | undefined {
  const sorted = values.toSorted((a, b) => a - b);
  const place = (sorted.length - 1) * share;
  const below = sorted[Math.floor(place)];
  return below === undefined
    ? undefined
    : below + (place % 1) * ((sorted[Math.ceil(place)] ?? below) - below);
}

/** By code unit, so that the order is the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
