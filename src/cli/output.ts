import { styleText } from 'node:util';
import { shortened } from '../base/phrases.js';

type Style = Parameters<typeof styleText>[0];

/** Results go to stdout. */
export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** Progress, warnings and everything else go to stderr. */
export function note(text: string): void {
  process.stderr.write(`${text}\n`);
}

/** Prints `result` as JSON under `--json`, and otherwise as `describe` words it. */
export function report<Result>(
  options: { json?: boolean },
  result: Result,
  describe: (result: Result) => string,
): void {
  print(options.json ? JSON.stringify(result, null, 2) : describe(result));
}

/** Exit 1: the command worked, and its answer is no. */
export function answerNo(): void {
  process.exitCode = 1;
}

/** Text from users and agents, with nothing left that a terminal would obey. Line breaks stay. */
export function inert(text: string): string {
  return text.replace(/\r\n?/g, '\n').replace(/[^\P{Cc}\n\t]|[\u202A-\u202E\u2066-\u2069]/gu, '\uFFFD');
}

/** As `inert`, on one line of at most `width` characters. */
export function oneLine(text: string, width = 100): string {
  return shortened(inert(text).replace(/\s+/g, ' ').trim(), width);
}

/** Colours text only where `stream` shows colour. */
export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return stream.isTTY && stream.hasColors() ? styleText(style, text, { validateStream: false }) : text;
}

/** Aligned columns under a header. Cells are made inert. */
export function table(header: readonly string[], rows: readonly (readonly (string | number)[])[]): string {
  const cells = [header, ...rows].map((row) => row.map((cell) => oneLine(String(cell))));
  const widths = header.map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  const [head = '', ...body] = cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
  return [paint('dim', head), ...body].join('\n');
}
