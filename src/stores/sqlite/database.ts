import { renameSync, rmSync } from 'node:fs';
import {
  backup,
  DatabaseSync,
  type DatabaseSyncInstance,
  type StatementSyncInstance,
} from '@photostructure/sqlite';
import { entryIn } from '../../base/collections.js';
import { FormicaryError, messageOf } from '../../base/errors.js';
import { ensureFolderOf } from '../../system/locate.js';
import { damaged, storeFault } from './faults.js';

const BUSY_TIMEOUT_MS = 30_000;
const RETRY_MS = 5;

type Statement = Pick<StatementSyncInstance, 'get' | 'all' | 'run'>;

/** A connection whose every failure, such as a full disk or a damaged page, is an error that names the file. */
export class Database {
  readonly path: string;
  readonly #connection: DatabaseSyncInstance;
  readonly #statements = new Map<string, Statement>();

  constructor(path: string, busyTimeoutMs = BUSY_TIMEOUT_MS) {
    this.path = path;
    this.#connection = this.#worded(() => new DatabaseSync(path, { timeout: busyTimeoutMs }));
  }

  get isOpen(): boolean {
    return this.#connection.isOpen;
  }

  get isTransaction(): boolean {
    return this.#connection.isTransaction;
  }

  /** Each text is compiled once. */
  prepare(sql: string): Statement {
    return entryIn(this.#statements, sql, () => {
      const statement = this.#worded(() => this.#connection.prepare(sql));
      return {
        get: (...values) => this.#worded(() => statement.get(...values)),
        all: (...values) => this.#worded(() => statement.all(...values)),
        run: (...values) => this.#worded(() => statement.run(...values)),
      };
    });
  }

  exec(sql: string): void {
    this.#worded(() => this.#connection.exec(sql));
  }

  /** The JSON in a column. SQLite keeps no checksums, so this is where damage within a long text shows. */
  parse<Document>(json: string): Document {
    try {
      return JSON.parse(json);
    } catch {
      throw damaged(this.path, 'a row is no longer JSON');
    }
  }

  /** Within a transaction, it copies what that transaction sees. */
  async copyTo(file: string): Promise<void> {
    await backup(this.#connection, file).catch((error) => {
      throw storeFault(file, error);
    });
  }

  close(): void {
    this.#connection.close();
  }

  #worded<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      throw storeFault(this.path, error);
    }
  }
}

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

/** Opens a store that several processes may write, and brings its format up to date after a backup. */
export function openDatabase(options: DatabaseOptions): Database {
  const { path, busyTimeoutMs = BUSY_TIMEOUT_MS, synchronous = 'normal' } = options;
  let database: Database | undefined;

  try {
    if (path !== ':memory:') ensureFolderOf(path);
    database = new Database(path, busyTimeoutMs);
    const version = supportedVersion(database, options);

    useWriteAheadLog(database, busyTimeoutMs);
    database.exec(`PRAGMA synchronous = ${synchronous}`);
    if (version < options.migrations.length) migrate(database, version, options);
    return database;
  } catch (error) {
    database?.close();
    throw storeFault(path, error);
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
  } catch {
    // On a full disk the log stays beside the file, and the next process reads it from there.
  }
  database.close();
}

/** Writes the store as it is at one moment to a new file, which appears whole or not at all. Writers need not wait. */
function copyDatabase(database: Database, file: string): void {
  const draft = `${file}.${process.pid}`;
  try {
    database.prepare('VACUUM INTO ?').run(draft);
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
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
      if (waited >= patienceMs || !messageOf(error).includes('is locked')) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
    }
  }
}

function migrate(database: Database, from: number, options: DatabaseOptions): void {
  if (from > 0) copyDatabase(database, `${options.path}.format-${from}.${process.pid}.backup`);

  transaction(database, () => {
    // Another process may have migrated while this one waited for the lock.
    for (const sql of options.migrations.slice(supportedVersion(database, options))) database.exec(sql);
    database.exec(`PRAGMA user_version = ${options.migrations.length}`);
  });
}
