import { keyOf } from './inline.js';
import type { Line, Outline } from './outline.js';
import type { Span, Splice } from './splice.js';

export interface Cell extends Span {
  text: string;
}

export interface Row {
  line: Line;
  cells: Cell[];
}

export interface Table {
  header: Row;
  rule: Row;
  /** The header's cells as keys. */
  columns: string[];
  rows: Row[];
}

/** A table goes on after blank lines and comments, as its author meant it to, until prose or a new header. */
export function tablesIn({ prose }: Outline): Table[] {
  const tables: Table[] = [];
  let table: Table | undefined;

  for (const [index, line] of prose.entries()) {
    if (line.text.trim() === '' || line === table?.rule.line) continue;

    const next = prose[index + 1];
    if (!line.text.includes('|') || /^#+\s/.test(line.text)) {
      table = undefined;
    } else if (next && isRule(next.text)) {
      const header = rowOf(line);
      table = { header, rule: rowOf(next), columns: header.cells.map(({ text }) => keyOf(text)), rows: [] };
      tables.push(table);
    } else if (/^\s*\|/.test(line.text) || prose[index - 1]?.text.includes('|')) {
      table?.rows.push(rowOf(line));
    } else {
      table = undefined;
    }
  }
  return tables;
}

/** The index of the first column that has one of `names`, in their order; -1 if there is none. */
export function columnOf({ columns }: Table, names: readonly string[]): number {
  return columns.indexOf(names.find((name) => columns.includes(name)) ?? '|');
}

/** Writes Markdown into a cell, adding the cells before it if the row is short. */
export function writeCell({ line, cells }: Row, column: number, text: string, filler = ''): Splice {
  const cell = cells[column];
  if (cell?.text) return { start: cell.start, end: cell.end, text };
  if (cell) return { start: cell.start, end: cell.start, text: text && ` ${text}` };

  const written = line.text.trimEnd();
  const end = line.start + written.length;
  const added = [...Array<string>(column - cells.length).fill(filler), text].map((each) => ` ${each} |`);
  return { start: end, end, text: (/(?<!\\)\|$/.test(written) ? '' : ' |') + added.join('') };
}

export function rowText(cells: readonly string[]): string {
  return `|${cells.map((cell) => (cell ? ` ${cell} ` : ' ')).join('|')}|`;
}

function isRule(text: string): boolean {
  return /^[\s|:-]+$/.test(text) && text.includes('|') && text.includes('-') && !/\|\s*\|/.test(text);
}

function rowOf(line: Line): Row {
  const cells: Cell[] = [];
  let from = 0;

  // A bar is text after an odd number of backslashes.
  for (const raw of line.text.split(line.text.includes('\\') ? /\|(?<=(?<!\\)(?:\\\\)*\|)/ : '|')) {
    const text = raw.trim();
    const start = line.start + from + (text ? raw.indexOf(text) : 0);
    cells.push({ text, start, end: start + text.length });
    from += raw.length + 1;
  }

  if (cells[0]?.text === '') cells.shift();
  if (cells.at(-1)?.text === '') cells.pop();
  return { line, cells };
}
