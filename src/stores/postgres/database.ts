import type pg from 'pg';
import { FormicaryError, messageOf } from '../../base/errors.js';
import { patiently } from '../cluster/patience.js';
import { loadPeer } from '../cluster/peers.js';
import type { Tls } from '../cluster/tls.js';

export interface PostgresOptions {
  /** `postgres://user:password@host:port/database` */
  url: string;
  /** With it, the server's certificate is verified, whatever the address says. */
  tls?: Tls;
  /** The most that one store opens. 5 by default. */
  connections?: number;
}

/** The tables of one store. */
export interface Format {
  name: string;
  /** SQL that leads from format version `index` to `index + 1`. A released entry never changes. */
  migrations: readonly string[];
}

export type Query = <Row = never>(sql: string, values?: unknown[]) => Promise<Row[]>;

const CONNECT_MS = 3000;
const QUERY_MS = 15_000;
/** PostgreSQL ends a transaction that is silent for this long, so that a frozen process blocks nobody. */
export const SILENCE_MS = 2000;

/** Connection, rollback, resources, shutdown; a silent transaction; a standby that is not yet promoted. */
const PASSING_STATES = /^(08|40|53|57|25P03|25006)/;
export const NO_SUCH_TABLE = '42P01';

const TLS_PARAMETERS = ['ssl', 'sslmode', 'sslrootcert', 'sslcert', 'sslkey'];

/** It connects on first use. A failure that may pass is thrown as `store_unavailable`, and is not retried here. */
export class Postgres {
  /** The address, without the login. */
  readonly name: string;
  readonly #options: PostgresOptions;
  readonly #format: Format | undefined;
  #pool: Promise<pg.Pool> | undefined;
  #ready: Promise<void> | undefined;
  #closing: Promise<void> | undefined;

  constructor(options: PostgresOptions, format?: Format) {
    const { host, pathname } = new URL(options.url);
    this.name = `${host}${pathname}`;
    this.#options = options;
    this.#format = format;
  }

  readonly query: Query = async (sql, values) => {
    await this.ready();
    return this.#on(await this.#openPool())(sql, values);
  };

  /** A query that is repeated through a short outage. */
  readonly patientQuery: Query = (sql, values) => patiently(() => this.query(sql, values));

  async transaction<Result>(
    work: (query: Query) => Promise<Result>,
    silenceMs = SILENCE_MS,
  ): Promise<Result> {
    await this.ready();
    return this.#transaction(work, silenceMs);
  }

  /** Creates the tables, or brings them up to date. */
  ready(): Promise<void> {
    this.#ready ??= this.#migrate().catch((error) => {
      this.#ready = undefined;
      throw error;
    });
    return this.#ready;
  }

  close(): Promise<void> {
    this.#closing ??= this.#openPool().then(
      (pool) => pool.end(),
      () => undefined,
    );
    return this.#closing;
  }

  #openPool(): Promise<pg.Pool> {
    this.#pool ??= newPool(this.#options);
    return this.#pool;
  }

  async #transaction<Result>(work: (query: Query) => Promise<Result>, silenceMs: number): Promise<Result> {
    const client = await (await this.#openPool()).connect().catch((error) => this.#refuse(error));
    const query = this.#on(client);
    let isCommitted = false;

    try {
      await query(`BEGIN ISOLATION LEVEL READ COMMITTED;
                   SET LOCAL idle_in_transaction_session_timeout = ${Math.ceil(silenceMs)}`);
      const result = await work(query);
      await query('COMMIT');
      isCommitted = true;
      return result;
    } finally {
      // Dropping the connection rolls back, and needs no answer from a server that may be gone.
      client.release(!isCommitted);
    }
  }

  async #migrate(): Promise<void> {
    const format = this.#format;
    if (!format) return;

    const { name, migrations } = format;
    const version = await this.#versionOf(format, this.#on(await this.#openPool())).catch((error) => {
      if (error instanceof FormicaryError && error.fields.state === NO_SUCH_TABLE) return 0;
      throw error;
    });
    if (version === migrations.length) return;

    await this.#transaction(async (query) => {
      await query(`SELECT pg_advisory_xact_lock(hashtext('formicary.formats'))`);
      await this.#createSchema(query);

      // Another process may have migrated while this one waited for the lock.
      for (const sql of migrations.slice(await this.#versionOf(format, query))) await query(sql);
      await query(
        'INSERT INTO formicary.formats VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET version = $2',
        [name, migrations.length],
      );
    }, QUERY_MS);
  }

  async #createSchema(query: Query): Promise<void> {
    const [database] = await query<{ encoding: string; schema: string | null }>(
      `SELECT getdatabaseencoding() AS encoding, to_regnamespace('formicary') AS schema`,
    );
    if (database?.encoding !== 'UTF8') {
      const cause = `The database ${this.name} has the encoding ${database?.encoding}.`;
      throw new FormicaryError('store_unusable', cause, "Create it with ENCODING 'UTF8'.");
    }

    // `IF NOT EXISTS` would need the right to create schemas, even where an administrator has made this one.
    if (!database.schema) await query('CREATE SCHEMA formicary');
    await query('CREATE TABLE IF NOT EXISTS formicary.formats (name text PRIMARY KEY, version int NOT NULL)');
  }

  async #versionOf({ name, migrations }: Format, query: Query): Promise<number> {
    const [{ version } = { version: 0 }] = await query<{ version: number }>(
      'SELECT version FROM formicary.formats WHERE name = $1',
      [name],
    );
    if (version <= migrations.length) return version;

    const cause = `The ${name} store in ${this.name} has format ${version}, and this release reads up to ${migrations.length}.`;
    throw new FormicaryError('store_too_new', cause, 'Upgrade Formicary.', { version });
  }

  #on(connection: pg.Pool | pg.PoolClient): Query {
    return (sql, values) =>
      connection.query(sql, values).then(
        ({ rows }) => rows,
        (error) => this.#refuse(error),
      );
  }

  #refuse(error: unknown): never {
    // Only the server's own errors have a severity, and their code is an SQL state.
    const { severity, code } = error as Partial<pg.DatabaseError>;
    const state = severity && code;
    const reason = messageOf(error instanceof AggregateError ? error.errors[0] : error);

    if (this.#closing || (state && !PASSING_STATES.test(state))) {
      const cause = `PostgreSQL at ${this.name} cannot be used: ${reason}.`;
      throw new FormicaryError('store_unusable', cause, 'Check the database, the login and its rights.', {
        state,
      });
    }

    const cause = `PostgreSQL at ${this.name} is unavailable: ${reason}.`;
    throw new FormicaryError(
      'store_unavailable',
      cause,
      'Check that it runs and can be reached, then try again.',
    );
  }
}

async function newPool({ url, tls, connections = 5 }: PostgresOptions): Promise<pg.Pool> {
  const { default: driver } = await loadPeer('pg', import('pg'));
  const types = new driver.TypeOverrides();
  types.setTypeParser(driver.types.builtins.INT8, Number);

  // The driver would let the address overrule `tls`, and so drop its certificates.
  const address = new URL(url);
  if (tls) for (const name of TLS_PARAMETERS) address.searchParams.delete(name);

  const pool = new driver.Pool({
    connectionString: address.href,
    ssl: tls,
    max: connections,
    types,
    application_name: 'formicary',
    connectionTimeoutMillis: CONNECT_MS,
    query_timeout: QUERY_MS,
    allowExitOnIdle: true,
  });

  // A connection that breaks fails its next query, and that is where a caller hears of it.
  pool.on('error', () => undefined);
  pool.on('connect', (client) => client.on('error', () => undefined));
  return pool;
}
