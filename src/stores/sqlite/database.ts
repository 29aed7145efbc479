import { DatabaseSync, type DatabaseSyncInstance } from '@photostructure/sqlite';
import { FormicaryError, messageOf } from '../../base/errors.js';
import { ensureFolderOf } from '../../system/locate.js';

export type Database = DatabaseSyncInstance;

export interface DatabaseOptions {
  /** A file, or `:memory:`. */
  path: string;
  /** SQL that leads from format version `index` to `index + 1`. A released entry never changes. */
  migrations: readonly string[];
  /** How long a write waits for another process. */
  busyTimeoutMs?: number;
  /** `normal` survives a killed process; `full` also survives a power cut. */
  synchronous?: 'normal' | 'full';
}

const RETRY_MS = 5;

/** Opens a store that several processes may write, and brings its format up to date after a backup. */
export function openDatabase(options: DatabaseOptions): Database {
  const { path, busyTimeoutMs = 30_000, synchronous = 'normal' } = options;
  let database: Database | undefined;

  try {
    if (path !== ':memory:') ensureFolderOf(path);
    database = new DatabaseSync(path, { timeout: busyTimeoutMs });
    const version = supportedVersion(database, options);

    useWriteAheadLog(database, busyTimeoutMs);
    database.exec(`PRAGMA synchronous = ${synchronous}`);
    if (version < options.migrations.length) migrate(database, version, options);
    return database;
  } catch (error) {
    database?.close();
    if (error instanceof FormicaryError) throw error;

    const remedy =
      'Check its permissions and that nothing holds it locked, or move it aside to start afresh.';
    const cause = `The store ${path} cannot be opened: ${messageOf(error)}.`;
    throw new FormicaryError('store_unusable', cause, remedy, { path });
  }
}

/**
 * The driver really closes only once its statements are collected. The checkpoint makes the one file whole
 * before that, so a copy of it lacks nothing; where another process is at work, it gives up at once.
 */
export function closeDatabase(database: Database): void {
  if (!database.isOpen) return;

  try {
    database.exec('PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)');
  } finally {
    database.close();
  }
}

/** Runs `work` holding the write lock from the start, so that what it reads cannot go stale. */
export function transaction<Result>(database: Database, work: () => Result): Result {
  database.exec('BEGIN IMMEDIATE');
  try {
    const result = work();
    database.exec('COMMIT');
    return result;
  } catch (error) {
    if (database.isTransaction) database.exec('ROLLBACK');
    throw error;
  }
}

function supportedVersion(database: Database, { path, migrations }: DatabaseOptions): number {
  const version = Number(database.prepare('PRAGMA user_version').get()?.user_version);
  if (version <= migrations.length) return version;

  throw new FormicaryError(
    'store_too_new',
    `The store ${path} has format ${version}, and this release reads up to ${migrations.length}.`,
    'Upgrade Formicary.',
    { path, version },
  );
}

/** SQLite does not wait for its lock on this one pragma, so processes that create a store together retry. */
function useWriteAheadLog(database: Database, patienceMs: number): void {
  for (let waited = 0; ; waited += RETRY_MS) {
    try {
      database.exec('PRAGMA journal_mode = WAL');
      return;
    } catch (error) {
      if (waited >= patienceMs || !messageOf(error).includes('locked')) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
    }
  }
}

function migrate(database: Database, from: number, options: DatabaseOptions): void {
  if (from > 0) database.prepare('VACUUM INTO ?').run(`${options.path}.format-${from}.${process.pid}.backup`);

  transaction(database, () => {
    // Another process may have migrated while this one waited for the lock.
    for (const sql of options.migrations.slice(supportedVersion(database, options))) database.exec(sql);
    database.exec(`PRAGMA user_version = ${options.migrations.length}`);
  });
}
