import { linesOf } from './outline.js';

export interface Span {
  start: number;
  end: number;
}

export interface Splice extends Span {
  text: string;
}

/** Replaces spans that do not overlap, and keeps every other character. New lines end as the file's do. */
export function spliced(text: string, splices: readonly Splice[]): string {
  const lineEnd = /\r\n?|\n/.exec(text)?.[0] ?? '\n';
  let result = '';
  let from = 0;

  for (const splice of splices.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(from, splice.start) + splice.text.replaceAll('\n', lineEnd);
    from = splice.end;
  }
  return result + text.slice(from);
}

export function withLinesChanged(
  text: string,
  numbers: ReadonlySet<number>,
  change: (line: string) => string,
): string {
  const lines = linesOf(text).filter(({ number }) => numbers.has(number));
  return spliced(
    text,
    lines.map(({ start, text: line }) => ({ start, end: start + line.length, text: change(line) })),
  );
}

/** Adds a block at the end, after a blank line. */
export function appended(text: string, block: string): string {
  const endsLine = /[\r\n]$/.test(text);
  const gap = text === '' || /\n\r?\n$/.test(text) ? '' : endsLine ? '\n' : '\n\n';
  return spliced(text, [{ start: text.length, end: text.length, text: `${gap}${block.trimEnd()}\n` }]);
}

/** Narrows a value's span to the inside of the emphasis or code marks around it. */
export function insideMarks({ start, end, text }: Splice): Span {
  const width = /^(\*\*|__|[*_`])[^*_`]+\1$/.exec(text)?.[1]?.length ?? 0;
  return { start: start + width, end: end - width };
}
