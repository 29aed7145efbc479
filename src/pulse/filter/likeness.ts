import { isSameTerm, termsOf } from './words.js';

export interface Likeness {
  /** From 0 to 1: how nearly two texts say the same. */
  between(a: string, b: string): number;
  /** From 0 to 1: how fully `text` touches any one of the things that `statement` lists. */
  touching(text: string, statement: string): number;
}

/** A short title inside a long idea is the same wish, though it is little of the idea. */
const CONTAINED = 0.75;

/** Compares texts by their words. A word counts for less the more of `corpus` uses it. */
export function likenessWithin(corpus: readonly string[]): Likeness {
  const known = new Map<string, string[]>();
  const terms = (text: string) => known.get(text) ?? (known.set(text, termsOf(text)).get(text) as string[]);

  const uses = new Map<string, number>();
  for (const term of corpus.flatMap(terms)) uses.set(term, (uses.get(term) ?? 0) + 1);

  // A word that nobody has used weighs as one used once, so that padding an idea does not hide it.
  const weightOf = (term: string) => Math.log(1 + (corpus.length + 4) / (uses.get(term) ?? 1));
  const total = (some: string[]) => some.reduce((sum, term) => sum + weightOf(term), 0);

  function covered(text: string, by: string): { share: number; count: number } {
    const shared = terms(text).filter((term) => terms(by).some((other) => isSameTerm(term, other)));
    return { share: shared.length && total(shared) / total(terms(text)), count: shared.length };
  }

  function between(a: string, b: string): number {
    const [first, second] = [covered(a, b), covered(b, a)];
    const contained = Math.min(first.count, second.count) > 1 ? Math.max(first.share, second.share) : 0;
    return Math.max(Math.sqrt(first.share * second.share), CONTAINED * contained);
  }

  function touching(text: string, statement: string): number {
    const shares = thingsIn(statement).map((thing) => {
      const { share, count } = covered(thing, text);
      return count > 1 ? Math.max(share, between(text, thing)) : share;
    });
    return Math.max(between(text, statement), ...shares);
  }

  return { between, touching };
}

/** "No billing, payments or invoices, because …" lists three things. The reason is none of them. */
function thingsIn(statement: string): string[] {
  const unlabelled = statement.replace(/^[^:]{0,20}(scope|goals?|ziele?):/i, '');
  return unlabelled
    .split(/(?<=[.!?])\s/)
    .filter((sentence, index) => index === 0 || /\b(no|not|never|nor|kein\w*|nicht)\b/i.test(sentence))
    .flatMap((sentence) =>
      sentence
        .replace(/\b(because|since|weil|denn)\b.*/i, '')
        .split(/[,;:()·/]|\s[-–—]\s|\b(?:or|and|nor|oder|und)\b/i),
    );
}
