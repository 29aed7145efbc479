import type { KeyObject } from 'node:crypto';
import type { DeliberationEvent } from '../../council/deliberation/events.js';
import type { Seal } from '../../council/evidence/seal.js';
import type { LedgerEntry } from '../../council/ledger/entries.js';
import type { Append, CouncilStore, FeedItem, ListQuery, Summary } from '../../council/store.js';
import { closeDatabase, type Database, openDatabase, transaction } from './database.js';
import { GAP_IN_LEDGER, MISNUMBERED_ROW } from './numbering.js';
import { Owners } from './owners.js';
import { loadSigningKey } from './signing-key.js';

/**
 * A row of `steps` holds the events of one append as a JSON list. Its `seq` is that of its last event within
 * the task, and its `position` that of its last event among all tasks.
 */
const migrations = [
  `CREATE TABLE tasks (
     number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, title TEXT NOT NULL,
     status TEXT NOT NULL, opened_at INTEGER NOT NULL, updated_at INTEGER NOT NULL, owner TEXT
   );
   CREATE INDEX tasks_by_status ON tasks (status, number);
   CREATE TABLE steps (position INTEGER PRIMARY KEY, task_id TEXT NOT NULL, seq INTEGER NOT NULL, json TEXT NOT NULL);
   CREATE UNIQUE INDEX steps_by_task ON steps (task_id, seq);
   CREATE TABLE ledger (seq INTEGER PRIMARY KEY, json TEXT NOT NULL);
   CREATE TABLE seals (place INTEGER PRIMARY KEY, task_id TEXT NOT NULL, json TEXT NOT NULL);
   CREATE INDEX seals_by_task ON seals (task_id, place);`,
];

const SUMMARY =
  'SELECT id, number, kind, title, status, opened_at AS openedAt, updated_at AS updatedAt FROM tasks';

const FEED_END = 'SELECT coalesce(max(position), 0) FROM steps';

type Value = string | number | null;

export class SqliteCouncilStore implements CouncilStore {
  readonly #database: Database;
  readonly #statements = new Map<string, ReturnType<Database['prepare']>>();
  readonly #owners: Owners;
  readonly #keyFile: string | undefined;
  #key: KeyObject | undefined;
  #seen: { version: unknown; position: number };

  /** Beside the file at `path` it keeps `<path>.key` and `<path>.owners/`. */
  constructor(path: string) {
    const beside = (suffix: string) => (path === ':memory:' ? undefined : `${path}.${suffix}`);

    this.#database = openDatabase({ path, migrations });
    this.#owners = new Owners(beside('owners'));
    this.#keyFile = beside('key');
    this.#seen = this.#latest();
  }

  async append({ summary, expectedSeq, events, asOwner, archive }: Append): Promise<boolean> {
    const { id, kind, title, status, openedAt, updatedAt } = summary;

    return transaction(this.#database, () => {
      const task = this.#task(id);
      if ((task?.seq ?? 0) !== expectedSeq) return false;
      if (asOwner && task?.owner !== this.#owners.me()) return false;

      const staysRunning = task?.owner && status === 'running';
      if (!staysRunning) {
        this.#sql(
          `INSERT INTO tasks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
           SET status = excluded.status, updated_at = excluded.updated_at, owner = excluded.owner`,
        ).run(id, kind, title, status, openedAt, updatedAt, status === 'running' ? this.#owners.me() : null);
      }

      const step = [events.length, id, expectedSeq + events.length, JSON.stringify(events)];
      this.#sql(`INSERT INTO steps VALUES ((${FEED_END}) + ?, ?, ?, ?)`).run(...step);
      if (archive) this.#archive(archive);
      return true;
    });
  }

  async readSince(taskId: string, seq: number): Promise<DeliberationEvent[]> {
    const steps = this.#sql('SELECT seq, json FROM steps WHERE task_id = ? AND seq > ? ORDER BY seq').all(
      taskId,
      seq,
    );
    return steps.flatMap((step) => JSON.parse(step.json).slice(seq - step.seq));
  }

  async claim(taskId: string): Promise<boolean> {
    return transaction(this.#database, () => {
      const owner = this.#task(taskId)?.owner;
      if (!owner) return false;
      if (owner === this.#owners.me()) return true;
      if (this.#owners.isAlive(owner)) return false;

      this.#sql('UPDATE tasks SET owner = ? WHERE id = ?').run(this.#owners.me(), taskId);
      return true;
    });
  }

  async claimable(): Promise<string[]> {
    const running = this.#sql(`SELECT id, owner FROM tasks WHERE status = 'running' ORDER BY number`).all();
    const owners = new Set(running.map(({ owner }) => String(owner)));
    const others = [...owners].filter((owner) => owner !== this.#owners.me() && this.#owners.isAlive(owner));

    return running.filter(({ owner }) => !others.includes(owner)).map(({ id }) => String(id));
  }

  async changedElsewhere(): Promise<string[]> {
    const before = this.#seen;
    this.#seen = this.#latest();
    if (this.#seen.version === before.version) return [];

    const rows = this.#sql('SELECT task_id FROM steps WHERE position > ?').all(before.position);
    return [...new Set(rows.map((row) => String(row.task_id)))];
  }

  async list({ status, before = Number.MAX_SAFE_INTEGER, limit = -1 }: ListQuery): Promise<Summary[]> {
    const [filter, ...values] = status ? ['AND status = ?', status] : [''];
    const query = this.#sql(`${SUMMARY} WHERE number < ? ${filter} ORDER BY number DESC LIMIT ?`);
    return query.all(before, ...values, limit).map((row) => ({ ...row }) as Summary);
  }

  async feedSince(position: number, limit: number): Promise<FeedItem[]> {
    const query = this.#sql(
      'SELECT position, task_id, json FROM steps WHERE position > ? ORDER BY position LIMIT 1',
    );
    const items: FeedItem[] = [];

    while (items.length < limit) {
      const after = items.at(-1)?.position ?? position;
      const step = query.get(after);
      if (!step) break;

      const events: DeliberationEvent[] = JSON.parse(step.json).slice(after - step.position);
      items.push(
        ...events.map((event, index) => ({ position: after + index + 1, taskId: step.task_id, event })),
      );
    }
    return items.slice(0, limit);
  }

  async feedEnd(): Promise<number> {
    return this.#latest().position;
  }

  async ledgerSince(seq: number): Promise<LedgerEntry[]> {
    return this.#documents('SELECT json FROM ledger WHERE seq > ? ORDER BY seq', seq);
  }

  async sealsSince(index: number, limit: number): Promise<Seal[]> {
    return this.#documents('SELECT json FROM seals WHERE place > ? ORDER BY place LIMIT ?', index, limit);
  }

  async latestSeal(taskId: string): Promise<Seal | undefined> {
    return this.#documents<Seal>(
      'SELECT json FROM seals WHERE task_id = ? ORDER BY place DESC LIMIT 1',
      taskId,
    )[0];
  }

  async sealsOf(taskId: string): Promise<Seal[]> {
    return this.#documents('SELECT json FROM seals WHERE task_id = ? ORDER BY place', taskId);
  }

  async isMisnumbered(taskId?: string): Promise<boolean> {
    return Boolean(this.#sql(taskId ? MISNUMBERED_ROW : GAP_IN_LEDGER).get(taskId ? { taskId } : {})?.found);
  }

  signingKey(): KeyObject {
    this.#key ??= loadSigningKey(this.#keyFile);
    return this.#key;
  }

  async close(): Promise<void> {
    closeDatabase(this.#database);
    this.#owners.leave();
  }

  #archive({ entries, seal: sealAfter }: NonNullable<Append['archive']>): void {
    for (const entry of entries) this.#sql('INSERT INTO ledger VALUES (NULL, ?)').run(JSON.stringify(entry));

    const seal = sealAfter(this.#documents<Seal>('SELECT json FROM seals ORDER BY place DESC LIMIT 1')[0]);
    this.#sql('INSERT INTO seals VALUES (?, ?, ?)').run(seal.index, seal.taskId, JSON.stringify(seal));
  }

  #task(id: string): { seq: number; owner: string | null } | undefined {
    return this.#sql(
      'SELECT owner, (SELECT max(seq) FROM steps WHERE task_id = id) AS seq FROM tasks WHERE id = ?',
    ).get(id);
  }

  /** `data_version` moves only when another connection commits. One statement reads both at one moment. */
  #latest(): { version: unknown; position: number } {
    return this.#sql(
      `SELECT data_version AS version, (${FEED_END}) AS position FROM pragma_data_version`,
    ).get();
  }

  #documents<Document>(sql: string, ...values: Value[]): Document[] {
    const rows = this.#sql(sql).all(...values);
    return rows.map((row) => JSON.parse(String(row.json)));
  }

  #sql(text: string): ReturnType<Database['prepare']> {
    const statement = this.#statements.get(text) ?? this.#database.prepare(text);
    this.#statements.set(text, statement);
    return statement;
  }
}
