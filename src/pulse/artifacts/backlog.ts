import { plain, plainPaths } from '../markdown/inline.js';
import { headingsAbove, type Line, type Outline } from '../markdown/outline.js';
import { type Cell, columnOf, type Row, type Table, tablesIn } from '../markdown/tables.js';
import { type Fact, NAMES } from './document.js';
import { idsIn, leadingId, typeOf } from './ids.js';
import { isFinal, type Status, statusOf } from './statuses.js';

/** A row of a backlog's table that stands for an item. */
export interface BacklogRow {
  id: string;
  title: string;
  /** Undefined if neither the row nor a heading gives one. */
  status?: Status;
  /** The epic that the row or a heading above it names. */
  epic?: string;
  line: number;
  row: Row;
  table: Table;
  idColumn: number;
  /** The column of each fact; -1 where the table has none. */
  columns: Record<Fact, number>;
}

export const STRUCK = /^[*_]*~~[^~]+~~[*_]*$/;

const ID_COLUMN = /^(id|nr|no|key|#|spec|(feature|bug|fix|item|bl|backlog|epic|adr)(id|nr))$/;
const MENTION_COLUMNS: readonly string[] = [
  ...NAMES.dependsOn,
  ...[
    'refs',
    'ref',
    'references',
    'referenz',
    'related',
    'notes',
    'notizen',
    'source',
    'quelle',
    'date',
    'datum',
  ],
];

/** Every command asks for a backlog's rows more than once. */
const PARSED = new WeakMap<Outline, { tables: Table[]; rows: BacklogRow[] }>();

export function backlogRows(outline: Outline): BacklogRow[] {
  return parsed(outline).rows;
}

function parsed(outline: Outline) {
  const tables = PARSED.get(outline)?.tables ?? tablesIn(outline);
  const result = PARSED.get(outline) ?? { tables, rows: rowsIn(tables, outline) };

  PARSED.set(outline, result);
  return result;
}

function rowsIn(tables: readonly Table[], outline: Outline): BacklogRow[] {
  const rows = tables.flatMap((table) => rowsOf(table, outline));

  // A table with no status that repeats ids, such as a release plan, mentions items and does not add any.
  const listed = new Set(rows.filter(({ status }) => status).map(({ id }) => id));
  return rows.filter(({ id, status }) => status || !(listed.has(id) || typeOf(id) === 'epic'));
}

/** The lines that look like an item's row, and are not read as one. */
export function unreadRows(outline: Outline): { line: number; message: string }[] {
  const { tables, rows: items } = parsed(outline);
  const read = new Set(items.map(({ row }) => row));
  const withoutId = tables
    .filter(
      (table) => table.columns.some((name) => ID_COLUMN.test(name)) && columnOf(table, NAMES.status) >= 0,
    )
    .flatMap((table) => table.rows.filter((row) => !read.has(row) && !idOf(row, table)))
    // A row with one filled cell is a heading within the table.
    .filter(({ cells }) => cells.filter((cell) => filled(cell)).length > 1)
    .map(({ line }) => ({
      line: line.number,
      message: 'This row has no id such as BL-007, so it is no item.',
    }));

  const inTables = new Set(tables.flatMap(({ rows }) => rows.map(({ line }) => line.number)));
  const listed = new Set(items.map(({ id }) => id));
  const isStray = ({ text, number }: Line) => {
    const id =
      !inTables.has(number) &&
      text.includes('|') &&
      leadingId(text.replace(/^[\s>|*~]*/, ''), { anyPrefix: true });
    return id && !listed.has(id);
  };
  const strays = [...outline.prose, ...outline.indented].filter(isStray).map(({ number }) => ({
    line: number,
    message: 'This row is in no table, so it is no item. A table needs a header and a |---| line.',
  }));

  return [...withoutId, ...strays].sort((a, b) => a.line - b.line);
}

/** The text of a fact's cell. A lone dash is an empty cell. */
export function cellOf({ row, columns }: BacklogRow, fact: Fact): string | undefined {
  return filled(row.cells[columns[fact]], fact === 'files' ? plainPaths : plain);
}

function filled(cell: Cell | undefined, read = plain): string | undefined {
  if (!cell?.text) return undefined;

  const text = read(cell.text);
  return /^[-–—]*$/.test(text) ? undefined : text;
}

function rowsOf(table: Table, outline: Outline): BacklogRow[] {
  const headings = headingsAbove(outline, table.header.line.number).map(({ text }) => text);
  const sectionStatus = headings.map(statusOfHeading).find((status) => status !== 'unknown');
  const sectionEpic = epicIn(headings.join(' '));
  const facts = Object.entries(NAMES).map(([fact, names]) => [fact, columnOf(table, names)]);
  const tableColumns = Object.fromEntries(facts) as Record<Fact, number>;

  return table.rows.flatMap((row): BacklogRow[] => {
    const found = idOf(row, table);
    if (!found) return [];

    const { id, idColumn } = found;
    const columns = { ...tableColumns, title: titleColumn(table, row, idColumn) };
    const written = filled(row.cells[columns.status]);
    const status = written ? statusOf(row.cells[columns.status]?.text ?? '') : sectionStatus;
    const isStruck = [idColumn, columns.title].some((column) => STRUCK.test(row.cells[column]?.text ?? ''));
    const mentions = row.cells.filter((_, column) => column !== idColumn && column !== columns.dependsOn);
    const epic =
      epicIn(row.cells[columns.epic]?.text) ??
      sectionEpic ??
      epicIn(mentions.map(({ text }) => text).join(' '));

    return [
      {
        id,
        title: titleOf(row, columns.title, id),
        status: isStruck && !isFinal(status ?? 'unknown') ? 'dropped' : status,
        epic: epic === id ? undefined : epic,
        line: row.line.number,
        row,
        table,
        idColumn,
        columns,
      },
    ];
  });
}

/** "Open Source Backlog" and "Active Epics" say nothing about each item under them. */
function statusOfHeading(heading: string): Status {
  return /backlog|(active|aktive) epics/i.test(heading) ? 'unknown' : statusOf(inflected(heading));
}

/** German headings inflect: "Geplante Features", "Offene Bugs". */
function inflected(heading: string): string {
  return statusOf(heading) === 'unknown' ? heading.replace(/(?<=\p{L}{4})e[nrs]?(?=\s)/u, '') : heading;
}

function epicIn(text = ''): string | undefined {
  return /epic-/i.test(text) ? idsIn(text).find((id) => typeOf(id) === 'epic') : undefined;
}

function idOf({ cells }: Row, { columns }: Table): { id: string; idColumn: number } | undefined {
  const named = columns.flatMap((name, column) => (ID_COLUMN.test(name) ? [column] : []));
  const hasOwnColumn = columns.includes('id');
  const others = columns.flatMap((name, column) => {
    const isMention = MENTION_COLUMNS.includes(name) || (name === 'epic' && column > 0);
    return isMention || hasOwnColumn || named.includes(column) ? [] : [column];
  });

  const candidates = [...named, ...others].flatMap((idColumn) => {
    const written = cells[idColumn]?.text ?? '';
    const text = plain(written).replace(/^\W+|^\S*\/(?=[a-z]+-\d)/i, '');
    const linked = named.includes(idColumn) ? /\]\((?:[^)]*\/)?([^)/]*)\)/.exec(written)?.[1] : undefined;
    const id = leadingId(text, { anyPrefix: named.includes(idColumn) }) ?? leadingId(linked ?? '');
    return id ? [{ id, idColumn }] : [];
  });
  return (
    candidates.find(({ id, idColumn }) => typeOf(id) !== 'epic' || named.includes(idColumn)) ?? candidates[0]
  );
}

function titleColumn(table: Table, { cells }: Row, idColumn: number): number {
  const named = NAMES.title
    .map((name) => table.columns.indexOf(name))
    .find((column) => column >= 0 && column !== idColumn && !isBareId(cells[column]));
  if (named !== undefined) return named;
  if (/\s/.test(cells[idColumn]?.text ?? '')) return idColumn;

  const facts: readonly string[] = [...Object.values(NAMES).flat(), ...MENTION_COLUMNS, 'type', 'typ'];
  return table.columns.findIndex(
    (name, column) => column !== idColumn && !facts.includes(name) && !ID_COLUMN.test(name),
  );
}

function isBareId(cell: Cell | undefined): boolean {
  const text = plain(cell?.text ?? '');
  return leadingId(text)?.length === text.length;
}

function titleOf({ cells }: Row, column: number, id: string): string {
  const text = plain(cells[column]?.text ?? '');
  return leadingId(text) === id ? text.slice(id.length).replace(/^[\s:–—-]+/, '') : text;
}
