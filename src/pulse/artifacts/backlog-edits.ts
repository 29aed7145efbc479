import { FormicaryError } from '../../base/errors.js';
import { literal, plain } from '../markdown/inline.js';
import { headingsAbove, outlineOf } from '../markdown/outline.js';
import { appended, insideMarks, type Splice, spliced } from '../markdown/splice.js';
import { columnOf, rowText, type Table, tablesIn, writeCell } from '../markdown/tables.js';
import { type BacklogRow, backlogRows, cellOf, STRUCK } from './backlog.js';
import { type Fact, NAMES } from './document.js';
import { inCaseOf, isFinal, statusOf } from './statuses.js';

export type Facts = Partial<Record<Fact, string>>;

const HEADERS: Record<Fact, string> = {
  title: 'Title',
  status: 'Status',
  priority: 'Priority',
  outcome: 'Outcome',
  epic: 'Epic',
  dependsOn: 'Depends on',
  files: 'Files',
  claim: 'Claim',
};

const OUR_FACTS = ['title', 'status', 'priority', 'outcome', 'epic', 'dependsOn', 'files'] as const;

export const EMPTY_TABLE = [
  rowText(['ID', ...OUR_FACTS.map((fact) => HEADERS[fact])]),
  `|${'---|'.repeat(OUR_FACTS.length + 1)}`,
].join('\n');

/** Changes facts of the rows with these ids. A table gains a column if it has none for a fact. */
export function withFacts(text: string, changes: ReadonlyMap<string, Facts>): string {
  const facts = new Set([...changes.values()].flatMap((each) => Object.keys(each) as Fact[]));
  return [...facts].reduce(
    (result, fact) => withFact(result, fact, changes),
    withReopenedUnstruck(text, changes),
  );
}

/** Adds rows to the last open table that has our columns, or else to a new one at the end. */
export function withRows(text: string, items: ReadonlyMap<string, Facts>): string {
  if (items.size === 0) return text;

  const outline = outlineOf(text);
  const table = tablesIn(outline).findLast((each) => {
    const headings = headingsAbove(outline, each.header.line.number);
    const isArchive = headings.some((heading) => isFinal(statusOf(heading.text)));
    return (
      !isArchive && each.columns.includes('id') && OUR_FACTS.every((fact) => columnOf(each, NAMES[fact]) >= 0)
    );
  });
  if (!table) return withRows(withNewTable(text), items);

  const { line } = table.rows.at(-1) ?? table.rule;
  const end = line.start + line.text.length;
  const rows = [...items].map(([id, facts]) => `\n${newRow(table, id, facts)}`);
  return spliced(text, [{ start: end, end, text: rows.join('') }]);
}

/** A row that is struck out counts as dropped, whatever its status says. */
function withReopenedUnstruck(text: string, changes: ReadonlyMap<string, Facts>): string {
  if (!text.includes('~~')) return text;

  const struck = backlogRows(outlineOf(text))
    .filter(({ id }) => !isFinal(statusOf(changes.get(id)?.status ?? 'done')))
    .flatMap(({ row }) => row.cells.filter((cell) => STRUCK.test(cell.text)));
  return spliced(
    text,
    struck.map((cell) => ({ ...cell, text: cell.text.replaceAll('~~', '') })),
  );
}

function withNewTable(text: string): string {
  const { headings } = outlineOf(text);
  const level =
    headings.filter((heading) => heading.level === 1).length === 1 &&
    !isFinal(statusOf(headings[0]?.text ?? ''))
      ? '##'
      : '#';
  const result = appended(text, `${level} Work\n\n${EMPTY_TABLE}`);

  if (tablesIn(outlineOf(result)).length > tablesIn(outlineOf(text)).length) return result;
  throw new FormicaryError(
    'broken_backlog',
    'The backlog ends inside a code fence or a comment, so no row can be added.',
    'Close it, and run the command again.',
  );
}

function newRow(table: Table, id: string, facts: Facts): string {
  const cells = table.columns.map((name) => (name === 'id' ? id : ''));
  for (const fact of OUR_FACTS) cells[columnOf(table, NAMES[fact])] = cellText(fact, facts[fact] ?? '', '');
  return rowText(cells);
}

function withFact(text: string, fact: Fact, changes: ReadonlyMap<string, Facts>): string {
  const addedColumns = new Map<Table, number>();

  const splices = backlogRows(outlineOf(text)).flatMap((item): Splice[] => {
    const value = changes.get(item.id)?.[fact];
    if (value === undefined || says(item, fact, value)) return [];

    const column = item.columns[fact];
    if (column >= 0) return [rewrite(item, fact, value)];

    // The new column stands beyond every surplus cell, which would otherwise be read as its value.
    const { table } = item;
    const added = Math.max(table.columns.length, ...table.rows.map(({ cells }) => cells.length));
    addedColumns.set(table, added);
    return [writeCell(item.row, added, cellText(fact, value, ''))];
  });

  const headers = [...addedColumns].flatMap(([{ header, rule }, column]) => [
    writeCell(header, column, HEADERS[fact]),
    writeCell(rule, column, '---', '---'),
  ]);
  return spliced(text, [...splices, ...headers]);
}

function says(item: BacklogRow, fact: Fact, value: string): boolean {
  if (fact === 'status') return item.status === value;
  return (cellOf(item, fact) ?? '') === value;
}

function rewrite({ id, row, columns, idColumn }: BacklogRow, fact: Fact, value: string): Splice {
  const column = columns[fact];
  const cell = row.cells[column];
  const text = (column === idColumn ? `${id} ` : '') + cellText(fact, value, plain(cell?.text ?? ''));

  return cell?.text && text ? { ...insideMarks(cell), text } : writeCell(row, column, text);
}

function cellText(fact: Fact, value: string, old: string): string {
  return literal(fact === 'status' ? inCaseOf(old, value) : value);
}
