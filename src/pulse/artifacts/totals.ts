import { keyOf, plain } from '../markdown/inline.js';
import { headingsAbove, type Outline, outlineOf } from '../markdown/outline.js';
import { type Span, spliced } from '../markdown/splice.js';
import { tablesIn } from '../markdown/tables.js';
import { type BacklogRow, backlogRows } from './backlog.js';
import { idsIn } from './ids.js';
import { statusOf } from './statuses.js';

/** A count that a backlog states about itself. The span is the number's. */
export interface Total extends Span {
  line: number;
  /** False for the count of one status. */
  isOverall: boolean;
  stated: number;
  actual: number;
}

const OVERALL = /^(total|totalitems|itemstotal|gesamt|summe|insgesamt)$/;
const COUNT_COLUMN = /^(count|anzahl|items|number|total|einträge|#|n)$/;
const IN_PROSE =
  /^[\s>*_-]*(?:total|gesamt|insgesamt)(?: items)?[*_]*:[\s*_]*(\d+)[*_]*(?: (?:items|einträge).*)?\.?\s*$/di;

export function totalsIn(outline: Outline, rows: readonly BacklogRow[] = backlogRows(outline)): Total[] {
  const countOf = (line: number, status?: string) => {
    const epic = idsIn(
      headingsAbove(outline, line)
        .map(({ text }) => text)
        .join(' '),
    )[0];
    const counted = rows.filter((row) => (!epic || row.epic === epic) && (!status || row.status === status));
    return new Set(counted.map(({ id }) => id)).size;
  };

  const inTables = tablesIn(outline).flatMap(({ columns, rows: counts }) => {
    const column = columns.findIndex((name, index) => index > 0 && COUNT_COLUMN.test(name));

    return counts.flatMap(({ cells, line }): Total[] => {
      const label = cells[0]?.text ?? '';
      const cell = cells[column];
      const isOverall = OVERALL.test(keyOf(label));
      if (!cell || !/^\d+$/.test(plain(cell.text)) || !(isOverall || statusOf(label) !== 'unknown'))
        return [];

      const digits = plain(cell.text);
      const start = cell.start + cell.text.indexOf(digits);
      const actual = countOf(line.number, isOverall ? undefined : statusOf(label));
      return [
        { line: line.number, isOverall, stated: Number(digits), actual, start, end: start + digits.length },
      ];
    });
  });

  const inProse = outline.prose.flatMap(({ text, number, start }): Total[] => {
    const [from, to] = IN_PROSE.exec(text)?.indices?.[1] ?? [];
    if (from === undefined || to === undefined) return [];

    const stated = Number(text.slice(from, to));
    return [
      {
        line: number,
        isOverall: true,
        stated,
        actual: countOf(number),
        start: start + from,
        end: start + to,
      },
    ];
  });
  return [...inTables, ...inProse];
}

/** Keeps the counts right that were right in `before`. Any other may count something that we do not know. */
export function withTotalsKept(before: string, after: string): string {
  const wasRight = totalsIn(outlineOf(before)).map(({ stated, actual }) => stated === actual);
  const totals = totalsIn(outlineOf(after)).filter((_, index) => wasRight[index]);

  return spliced(
    after,
    totals.map(({ start, end, actual }) => ({ start, end, text: String(actual) })),
  );
}
