// What is done to a store's file as a whole, whatever it holds.
import { Database } from './database.js';
import { damaged } from './faults.js';

const INSPECTION_PATIENCE_MS = 1000;
/** Rewriting more would keep other processes waiting for longer than they are willing to. */
const MAX_SHRUNK_BYTES = 500_000_000;

const JSON_COLUMNS = `SELECT owner.name AS "table", field.name AS "column"
  FROM sqlite_schema AS owner, pragma_table_info(owner.name) AS field
  WHERE owner.type = 'table' AND field.name IN ('json', 'fact')`;

/** Throws if the store is damaged, or its write lock cannot be had. It reads every page, and changes nothing. */
export function inspectStore(path: string, { needsLock = true } = {}): void {
  const database = new Database(path, needsLock ? INSPECTION_PATIENCE_MS : undefined);
  try {
    if (needsLock) database.exec('BEGIN IMMEDIATE; ROLLBACK');

    const { integrity_check: finding } = database.prepare('PRAGMA integrity_check(1)').get();
    if (finding !== 'ok') throw damaged(path, String(finding).split('\n').at(-1) ?? '');

    for (const { table, column } of database.prepare(JSON_COLUMNS).all()) {
      const broken = database.prepare(`SELECT 1 FROM "${table}" WHERE NOT json_valid("${column}")`).get();
      if (broken) throw damaged(path, `a row of ${table} is no longer JSON`);
    }
  } finally {
    database.close();
  }
}

/**
 * Copies several stores as they all were at one moment, so that what one says of another holds. Writers wait only
 * while a reading of each is begun, and not while it is copied.
 */
export async function copyStores(copies: readonly { from: string; to: string }[]): Promise<void> {
  const opened: Database[] = [];
  const open = (path: string, begin: string) => {
    const database = new Database(path);
    opened.push(database);
    database.exec(begin);
    return database;
  };

  try {
    const locks = copies.map(({ from }) => open(from, 'BEGIN IMMEDIATE'));
    const readings = copies.map(({ from, to }) => {
      return { database: open(from, 'BEGIN; SELECT count(*) FROM sqlite_schema'), to };
    });
    for (const lock of locks) lock.exec('ROLLBACK');

    for (const { database, to } of readings) await database.copyTo(to);
  } finally {
    for (const database of opened) database.close();
  }
}

/** Gives the room of deleted rows back to the disk. Where it cannot, the store uses that room before it grows. */
export function shrinkStore(path: string): void {
  const database = new Database(path);
  try {
    const { bytes } = database
      .prepare(
        `SELECT (page_count - freelist_count) * page_size AS bytes
         FROM pragma_page_count, pragma_freelist_count, pragma_page_size`,
      )
      .get();
    if (bytes <= MAX_SHRUNK_BYTES)
      database.exec('VACUUM; PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)');
  } catch {
    // It needs room for a copy, which the disk of someone who prunes may well lack.
  } finally {
    database.close();
  }
}
