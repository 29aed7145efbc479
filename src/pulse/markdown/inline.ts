const ENTITIES: Record<string, string> = { lt: '<', gt: '>', amp: '&', nbsp: ' ' };

/** What a reader sees: no emphasis, link targets, code marks or escapes. */
export function plain(markdown: string): string {
  if (!/[\\*_~`[<&]/.test(markdown)) return markdown.trim();

  return markdown
    .replace(/(?<!\\)`[^`]+`/g, withMarksEscaped)
    .replace(/(?<!\\)!?\[([^[\]]*)\]\([^()]*\)/g, '$1')
    .replace(/(?<![\\\p{L}\p{N}])([*_]{1,3})(?=[^\s*_])(.{1,500}?)(?<=[^\s\\])\1(?![\p{L}\p{N}])/gu, '$2')
    .replace(/(?<!\\)<br\s*\/?>/gi, ' ')
    .replace(/\\([!-/:-@[-`{-~])|~~|\*\*|`|&(lt|gt|amp|nbsp);/g, (_, escaped, entity) => {
      return escaped ?? ENTITIES[entity] ?? '';
    })
    .trim();
}

/** As `plain`, for paths and globs, in which `*` and `_` are no emphasis. */
export function plainPaths(markdown: string): string {
  return plain(withMarksEscaped(markdown.replace(/<br\s*\/?>/gi, ', ')));
}

/** The parts of a list with commas. Those within a glob's braces part nothing. */
export function listIn(text: string): string[] {
  return text
    .split(/,(?![^{]*\})/)
    .map((part) => part.trim())
    .filter(Boolean);
}

export function singleLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
}

/** Someone's text as Markdown that stays text, in a cell, a heading or a list. `plain` reads it back. */
export function literal(text: string): string {
  return singleLine(text).replace(
    /[\\|*~`[\]<]|&(?=\w+;)|^[#>]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|#$/gu,
    '\\$&',
  );
}

/** A line of prose without its list mark, checkbox or table bars. */
export function statement(line: string): string {
  const unmarked = line.replace(/^[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?(?:\[[ xX]\]\s+)?/, '');
  const cells = unmarked.split(/(?<!\\)\|/).map(plain);
  return cells.filter(Boolean).join(' · ');
}

/** The form in which keys and column names are compared: "Depends on" is "depends-on". */
export function keyOf(name: string): string {
  return plain(name)
    .toLowerCase()
    .replace(/[^\p{L}\p{N}#]/gu, '');
}

function withMarksEscaped(text: string): string {
  return text.replace(/(?<!\\)[*_~]/g, '\\$&');
}
