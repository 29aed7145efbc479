import { hashText } from './random.js';

/** A long text is known by its start and its end, where people say what they want. */
const MAX_CHARACTERS = 3000;
const PREFIX_LENGTH = 4;

const UNSPACED =
  '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}';
const WORD = new RegExp(`[${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{L}\\p{M}])+|\\p{N}+|[@$%?]`, 'gu');
const ASCII_WORD = /[a-z]+|\d+|[@$%?]/g;

/** The start and end of `text`, if it is longer than `limit`. */
export function abridged(text: string, limit = MAX_CHARACTERS): string {
  if (text.length <= limit) return text;
  return `${text.slice(0, (limit * 2) / 3)} … ${text.slice(-limit / 3)}`;
}

/** Lower-case words. `camelCase` is split, and in a script without spaces each character is a word. */
export function wordsOf(text: string): string[] {
  const spaced = abridged(text).replace(/([a-z])([A-Z])|([A-Z])([A-Z][a-z]{2})/g, '$1$3 $2$4');

  // Unicode classes take milliseconds to compile, which a short-lived process notices.
  if (/^[\t-~]*$/.test(spaced)) return spaced.toLowerCase().match(ASCII_WORD) ?? [];
  return spaced.normalize('NFKC').toLowerCase().match(WORD) ?? [];
}

/** Joins the common English forms of a word. Every number is the same word. */
export function stemOf(word: string): string {
  if (/^\d/.test(word)) return '0';
  if (word.length <= 3) return word;

  return word
    .replace(/ie[sd]$/, 'y')
    .replace(/([^su])s$/, '$1')
    .replace(/(...)(?:ing|ed|e)$/, '$1')
    .replace(/(..)([^aeiou])\2$/, '$1$2');
}

/** Counting would find these in time, but a new store has nothing to count. */
const FILLERS = new Set(
  `a an the this that these those to of in on at by for from with about as and or but if so is are was be been am do does
   have has it its i me my we us our you your they their there can could would will should please hi hello s m d t ll ve
   what which when how some any 的 了 我 请 吗`.split(/\s+/),
);

export const TERM_KINDS = { word: 0, prefix: 1, pair: 2, filler: 3 } as const;

/** A term is a 28-bit hash above its two-bit kind, so that it stays a small integer. */
function term(text: string, kind: number): number {
  return ((hashText(text) >>> 4) << 2) | kind;
}

export function kindOfTerm(hashed: number): number {
  return hashed & 3;
}

/**
 * The distinct stems, word beginnings and word pairs of a text, hashed, in order of first use.
 * Stored runs hold these, so a change here is a change of format.
 */
export function termsOf(text: string): number[] {
  const terms = new Set<number>();
  let previous: { stem: string; isFiller: boolean } | undefined;

  for (const word of wordsOf(text)) {
    const stem = stemOf(word);
    const isFiller = FILLERS.has(word);
    const pairKind = isFiller && previous?.isFiller ? TERM_KINDS.filler : TERM_KINDS.pair;

    terms.add(term(stem, isFiller ? TERM_KINDS.filler : TERM_KINDS.word));
    if (!isFiller && stem.length >= PREFIX_LENGTH)
      terms.add(term(stem.slice(0, PREFIX_LENGTH), TERM_KINDS.prefix));
    if (previous) terms.add(term(`${previous.stem} ${stem}`, pairKind));
    previous = { stem, isFiller };
  }
  return [...terms];
}

/** The cosine of two sets of terms. */
export function overlap(some: readonly number[], others: readonly number[]): number {
  const known = new Set(some);
  const shared = others.filter((each) => known.has(each)).length;
  return shared && shared / Math.sqrt(some.length * others.length);
}

/** The cosine, for vectors of unit length. */
export function dot(a: Float32Array, b: Float32Array): number {
  let total = 0;
  for (let index = 0; index < a.length; index++) total += (a[index] as number) * (b[index] as number);
  return total;
}

export function unitVector(values: ArrayLike<number>): Float32Array {
  const vector = Float32Array.from(values);
  const length = Math.sqrt(dot(vector, vector)) || 1;
  return vector.map((value) => value / length);
}
