import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';

/** A stream of numbers in [0, 1). */
export type Random = () => number;

/** One stream per seed and labels, so that unrelated draws never shift each other. */
export function seededRandom(seed: number, ...labels: readonly string[]): Random {
  const generator = xoroshiro128plus(hashText([seed, ...labels].join('\n')));

  // Its first outputs follow the seed closely; a jump mixes them.
  generator.jump();
  return () => uniformFloat64(generator);
}

export function shuffled<Item>(items: readonly Item[], random: Random): Item[] {
  return items
    .map((item) => ({ item, place: random() }))
    .sort((a, b) => a.place - b.place)
    .map(({ item }) => item);
}

/** 32-bit FNV-1a. Not for anything an adversary chooses to collide. */
export function hashText(text: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) {
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  }
  return hash >>> 0;
}
