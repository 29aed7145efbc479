const TYPES: Record<string, string> = {
  EPIC: 'epic',
  FEATURE: 'feature',
  FEAT: 'feature',
  FIX: 'fix',
  IMP: 'improvement',
  BUG: 'bug',
  TASK: 'task',
  BL: 'item',
  ADR: 'adr',
  IDEA: 'idea',
};

export const ITEM_TYPES = [...new Set(Object.values(TYPES))].filter((type) => type !== 'idea');

// Unicode classes that ignore case take milliseconds to compile, which every command would pay.
const BEFORE = '(?<![A-Za-z0-9À-ÖØ-öø-ÿ])';
const AFTER = '(?![A-Za-z0-9À-ÖØ-öø-ÿ])';

/** A prefix may be in any letter case. A word inside an id is in capitals, which tells it from a file's slug. */
const anyCase = (words: string) => words.replace(/[A-Z]/g, (letter) => `[${letter}${letter.toLowerCase()}]`);
const ITEM_PREFIX = anyCase('(?:FEATURE|FEAT|FIX|IMP|BUG|BL|TASK)');
const OTHER_PREFIX = anyCase('(?:ADR|EPIC|IDEA)');
const WORD = `(?!${ITEM_PREFIX}-|${OTHER_PREFIX}-)[A-Z][A-Z0-9]{0,11}`;

const NUMBERS = String.raw`\d{1,9}(?:[-.]\d{1,9}|-${WORD}-\d{1,9}){0,3}[A-Za-z]?`;
const KNOWN = String.raw`${OTHER_PREFIX}-\d{1,9}[A-Za-z]?|${ITEM_PREFIX}-${NUMBERS}`;
const SHORTHAND = String.raw`(?:(?:/|\.\.\.?|…)\d{1,9}(?![A-Za-z0-9-]))*`;

const MENTION = new RegExp(`${BEFORE}(${KNOWN})${AFTER}(${SHORTHAND})`, 'g');
const LEADING = new RegExp(`^(?:${KNOWN})${AFTER}`);
const LEADING_OF_ANY_KIND = new RegExp(
  `^(?!${OTHER_PREFIX}-)[A-Za-z][A-Za-z0-9]{0,11}-${NUMBERS}(?:-${WORD})?${AFTER}`,
);
const LONGEST_RANGE = 200;

/** `feat-01-03B` is `FEAT-01-03b`. */
export function spelled(id: string): string {
  if (/^[A-Z]+[-\d]+$/.test(id)) return id;

  return withHyphens(id.trim())
    .toUpperCase()
    .replace(/(?<=[-.]\d+)[A-Z]$/, (letter) => letter.toLowerCase());
}

/** A word processor turns the hyphens of an id into dashes. */
function withHyphens(text: string): string {
  return text.replace(/(?<=[A-Za-z])[‐-―−]\d[\d‐-―−]*(?<=\d)/g, (numbers) => numbers.replace(/\D/g, '-'));
}

/** `BUG-012-HTTP-500.md` may be the file of `BUG-012`. */
export function withoutWords(id: string): string {
  return id.replace(/(?<=\d)(-[A-Z]|\.).*/, '');
}

export function typeOf(id: string): string {
  return TYPES[id.slice(0, id.indexOf('-'))] ?? 'item';
}

/** An epic or a decision record is listed, and is never worked on. */
export function isWork(id: string): boolean {
  return typeOf(id) !== 'epic' && typeOf(id) !== 'adr';
}

/** The id that `text` starts with. A column that is named for ids may use any prefix. */
export function leadingId(text: string, { anyPrefix = false } = {}): string | undefined {
  const written = withHyphens(text);
  const found = (anyPrefix ? LEADING_OF_ANY_KIND.exec(written) : null) ?? LEADING.exec(written);
  return found ? spelled(found[0]) : undefined;
}

/** Every id that `text` mentions, with `ADR-046/047` and `BUG-019..028` written out. */
export function idsIn(text: string): string[] {
  // Most cells of a backlog are empty, and every id has a digit.
  if (!/\d/.test(text)) return [];

  const ids = [...withHyphens(text).matchAll(MENTION)].flatMap(([, id = '', shorthand = '']) =>
    writtenOut(spelled(id), shorthand),
  );
  return [...new Set(ids)];
}

/** Replaces each mention of exactly one of the keys, shorthand included. An id that was put in is not replaced again. */
export function withIdsReplaced(text: string, moves: ReadonlyMap<string, string>): string {
  return text.replace(MENTION, (mention, id: string, shorthand: string) => {
    const ids = writtenOut(spelled(id), shorthand);
    return ids.some((each) => moves.has(each))
      ? ids.map((each) => moves.get(each) ?? each).join(', ')
      : mention;
  });
}

function writtenOut(first: string, shorthand: string): string[] {
  const ids = [first];

  for (const [, mark, digits = ''] of shorthand.matchAll(/(\D+)(\d+)/g)) {
    const { stem, number, width } = partsOf(ids.at(-1) ?? first);
    const last = Number(digits);
    const from = mark !== '/' && last - number <= LONGEST_RANGE ? number + 1 : last;
    for (let next = from; next <= last; next++) ids.push(stem + String(next).padStart(width, '0'));
  }
  return ids;
}

/** `FEAT-03-19b` has the stem `FEAT-03-` and the number 19, two digits wide. */
export function partsOf(id: string): { stem: string; number: number; width: number } {
  const [, stem = '', digits = '0'] = /^(.*[-.])(\d+)[a-z]?$/.exec(id) ?? [];
  return { stem, number: Number(digits), width: digits.length };
}

/** What the ways of writing one id have in common: `ADR-061` and `ADR-61`, `FEAT-1` and `FEATURE-01`. */
export function looseForm(id: string): string {
  return id.replace(/^FEAT-/, 'FEATURE-').replace(/-0+(?=\d)/g, '-');
}

/** The id after the highest in `taken` that has the stem of `first`, or `first` if none has. */
export function nextId(first: string, taken: Iterable<string>): string {
  const stem = looseForm(partsOf(first).stem);
  let highest: ReturnType<typeof partsOf> | undefined;

  for (const id of taken) {
    const parts = partsOf(id);
    if (looseForm(parts.stem) === stem && parts.number > (highest?.number ?? -1)) highest = parts;
  }
  return highest ? highest.stem + String(highest.number + 1).padStart(highest.width, '0') : first;
}

/** Finds which of `ids` a mention means. An exact match wins; a loose one counts if it is the only one. */
export function resolverOf(ids: Iterable<string>): (mention: string) => string | undefined {
  const exact = new Set(ids);
  const loose = new Map<string, string | undefined>();
  for (const id of exact) loose.set(looseForm(id), loose.has(looseForm(id)) ? undefined : id);

  return (mention) => (exact.has(mention) ? mention : loose.get(looseForm(mention)));
}

export function slugOf(title: string): string {
  const words = title
    .toLowerCase()
    .replace(/[äöüß]/g, (letter) => ({ ä: 'ae', ö: 'oe', ü: 'ue' })[letter] ?? 'ss')
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .match(/[a-z0-9]+/g);

  // A slug that starts with a digit would read as part of the id before it.
  const slug = (words ?? []).slice(0, 7).join('-').slice(0, 60);
  return /^\d/.test(slug) ? `the-${slug}` : slug || 'untitled';
}
