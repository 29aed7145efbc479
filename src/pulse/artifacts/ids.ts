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
const BEFORE = '(?<![a-z0-9À-ÖØ-öø-ÿ])';
const AFTER = '(?![a-z0-9À-ÖØ-öø-ÿ])';
const NUMBERS = String.raw`\d{1,9}(?:-\d{1,9}){0,3}[a-z]?`;
const KNOWN = String.raw`(?:ADR|EPIC|IDEA)-\d{1,9}[a-z]?|(?:FEATURE|FEAT|FIX|IMP|BUG|BL|TASK)-${NUMBERS}`;
const SHORTHAND = String.raw`(?:(?:/|\.\.\.?|…)\d{1,9}(?![a-z0-9-]))*`;

const MENTION = new RegExp(`${BEFORE}(${KNOWN})${AFTER}(${SHORTHAND})`, 'gi');
const LEADING = new RegExp(`^(?:${KNOWN})${AFTER}`, 'i');
const LEADING_OF_ANY_KIND = new RegExp(`^[a-z]{1,12}-${NUMBERS}${AFTER}`, 'i');
const LONGEST_RANGE = 200;

/** `feat-01-03B` is `FEAT-01-03b`. */
export function spelled(id: string): string {
  if (/^[A-Z]+[-\d]+$/.test(id)) return id;

  return id
    .trim()
    .toLowerCase()
    .replace(/^[a-z]+/, (prefix) => prefix.toUpperCase());
}

export function typeOf(id: string): string {
  return TYPES[id.slice(0, id.indexOf('-'))] ?? 'item';
}

/** The id that `text` starts with. A column that is named for ids may use any prefix. */
export function leadingId(text: string, { anyPrefix = false } = {}): string | undefined {
  const found = LEADING.exec(text) ?? (anyPrefix ? LEADING_OF_ANY_KIND.exec(text) : null);
  return found ? spelled(found[0]) : undefined;
}

/** Every id that `text` mentions, with `ADR-046/047` and `BUG-019..028` written out. */
export function idsIn(text: string): string[] {
  const ids = [...text.matchAll(MENTION)].flatMap(([, id = '', shorthand = '']) =>
    writtenOut(spelled(id), shorthand),
  );
  return [...new Set(ids)];
}

/** Replaces each mention of exactly `from`, shorthand included. */
export function withIdReplaced(text: string, from: string, to: string): string {
  return text.replace(MENTION, (mention, id: string, shorthand: string) => {
    const ids = writtenOut(spelled(id), shorthand);
    return ids.includes(from) ? ids.map((each) => (each === from ? to : each)).join(', ') : mention;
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
  const [, stem = '', digits = '0'] = /^(.*-)(\d+)[a-z]?$/.exec(id) ?? [];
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
