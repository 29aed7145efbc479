import type { KeyObject } from 'node:crypto';
import type { DeliberationEvent } from '../../council/deliberation/events.js';
import type { PrunableStore } from '../../council/evidence/prune.js';
import { type Pruned, refusePruned } from '../../council/evidence/pruned.js';
import type { Seal, Sealer } from '../../council/evidence/seal.js';
import type { LedgerEntry } from '../../council/ledger/entries.js';
import type { Append, FeedItem, ListQuery, Summary } from '../../council/store.js';
import { closeDatabase, type Database, openDatabase, transaction } from './database.js';
import { MISNUMBERED_ROW } from './numbering.js';
import { Owners } from './owners.js';
import { loadSigningKey, readSigningKey, refuseOtherKey } from './signing-key.js';

/**
 * A row of `steps` holds the events of one append as a JSON list. Its `seq` is that of its last event within
 * the task, and its `position` that of its last event among all tasks. Pruning empties a row and keeps it, so that
 * positions are never used twice and a row that was dropped still shows.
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
  `CREATE INDEX ledger_by_task ON ledger (iif(json_valid(json), json -> 'taskId', NULL));
   CREATE TABLE ledger_snapshot (id INTEGER PRIMARY KEY CHECK (id = 1), text TEXT NOT NULL);`,
];

const SUMMARY =
  'SELECT id, number, kind, title, status, opened_at AS openedAt, updated_at AS updatedAt FROM tasks';

const FEED_END = 'SELECT coalesce(max(position), 0) FROM steps';

/** Spelled as in the index. Ids are compared as JSON, in which any text stays whole. */
const TASK_OF_ENTRY = `iif(json_valid(ledger.json), ledger.json -> 'taskId', NULL)`;

type Value = string | number | null;

export class SqliteCouncilStore implements PrunableStore {
  readonly #database: Database;
  readonly #owners: Owners;
  readonly #keyFile: string | undefined;
  #key: KeyObject | undefined;
  #isKeyChecked = false;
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
    this.checkKey();

    return transaction(this.#database, () => {
      const task = this.#task(id);
      if (!task) refusePruned(id, this.#eventsSince(id, 0));
      if ((task?.seq ?? 0) !== expectedSeq) return false;
      if (asOwner && task?.owner !== this.#owners.me()) return false;

      const staysRunning = task?.owner && status === 'running';
      if (!staysRunning) {
        this.#database
          .prepare(
            `INSERT INTO tasks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
           SET status = excluded.status, updated_at = excluded.updated_at, owner = excluded.owner`,
          )
          .run(id, kind, title, status, openedAt, updatedAt, status === 'running' ? this.#owners.me() : null);
      }

      const insert = this.#database.prepare(`INSERT INTO steps VALUES ((${FEED_END}) + ?, ?, ?, ?)`);
      insert.run(events.length, id, expectedSeq + events.length, JSON.stringify(events));
      if (archive) this.#archive(archive);
      return true;
    });
  }

  async readSince(taskId: string, seq: number): Promise<DeliberationEvent[]> {
    return this.#eventsSince(taskId, seq);
  }

  async claim(taskId: string): Promise<boolean> {
    this.checkKey();

    return transaction(this.#database, () => {
      const owner = this.#task(taskId)?.owner;
      if (!owner) return false;
      if (owner === this.#owners.me()) return true;
      if (this.#owners.isAlive(owner)) return false;

      this.#database.prepare('UPDATE tasks SET owner = ? WHERE id = ?').run(this.#owners.me(), taskId);
      return true;
    });
  }

  async claimable(): Promise<string[]> {
    const running = this.#database
      .prepare(`SELECT id, owner FROM tasks WHERE status = 'running' ORDER BY number`)
      .all();
    const owners = new Set(running.map(({ owner }) => String(owner)));
    const others = [...owners].filter((owner) => owner !== this.#owners.me() && this.#owners.isAlive(owner));

    return running.filter(({ owner }) => !others.includes(owner)).map(({ id }) => String(id));
  }

  async changedElsewhere(): Promise<string[]> {
    const before = this.#seen;
    this.#seen = this.#latest();
    if (this.#seen.version === before.version) return [];

    const rows = this.#database.prepare('SELECT task_id FROM steps WHERE position > ?').all(before.position);
    return [...new Set(rows.map((row) => String(row.task_id)))];
  }

  async list({ status, before = Number.MAX_SAFE_INTEGER, limit = -1 }: ListQuery): Promise<Summary[]> {
    const [filter, ...values] = status ? ['AND status = ?', status] : [''];
    const query = this.#database.prepare(
      `${SUMMARY} WHERE number < ? ${filter} ORDER BY number DESC LIMIT ?`,
    );
    return query.all(before, ...values, limit).map((row) => ({ ...row }) as Summary);
  }

  async summariesOf(taskIds: readonly string[]): Promise<Summary[]> {
    const query = this.#database.prepare(`${SUMMARY} WHERE id = ?`);
    return [...new Set(taskIds)].flatMap((id) => query.all(id)).map((row) => ({ ...row }) as Summary);
  }

  async feedSince(position: number, limit: number): Promise<FeedItem[]> {
    const query = this.#database.prepare(
      "SELECT position, task_id, json FROM steps WHERE position > ? AND json <> '[]' ORDER BY position LIMIT 1",
    );
    const items: FeedItem[] = [];

    while (items.length < limit) {
      const after = items.at(-1)?.position ?? position;
      const step = query.get(after);
      if (!step) break;

      const events = this.#eventsIn(step).slice(after - step.position);
      const first = step.position - events.length + 1;
      items.push(...events.map((event, index) => ({ position: first + index, taskId: step.task_id, event })));
    }
    return items.slice(0, limit);
  }

  async feedEnd(): Promise<number> {
    return this.#latest().position;
  }

  async ledgerSince(seq: number, limit = -1): Promise<LedgerEntry[]> {
    return this.#documents('SELECT json FROM ledger WHERE seq > ? ORDER BY seq LIMIT ?', seq, limit);
  }

  async ledgerEnd(): Promise<number> {
    return this.#database.prepare('SELECT coalesce(max(seq), 0) AS seq FROM ledger').get().seq;
  }

  async ledgerOf(taskIds: readonly string[]): Promise<{ seq: number; entry: LedgerEntry }[]> {
    const query = this.#database.prepare(`SELECT seq, json FROM ledger WHERE ${TASK_OF_ENTRY} = ?`);

    return [...new Set(taskIds)]
      .flatMap((id) => query.all(JSON.stringify(id)))
      .map(({ seq, json }) => ({ seq, entry: this.#database.parse<LedgerEntry>(json) }))
      .sort((a, b) => a.seq - b.seq);
  }

  async ledgerSnapshot(): Promise<string | undefined> {
    return this.#database.prepare('SELECT text FROM ledger_snapshot').get()?.text;
  }

  async saveLedgerSnapshot(snapshot: string): Promise<void> {
    this.#database.prepare('REPLACE INTO ledger_snapshot VALUES (1, ?)').run(snapshot);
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

  async isMisnumbered(taskId: string): Promise<boolean> {
    return Boolean(this.#database.prepare(MISNUMBERED_ROW).get({ taskId }).found);
  }

  async prune(taskId: string, expectedSeq: number, pruned: Pruned, seal: Sealer): Promise<boolean> {
    this.checkKey();

    return transaction(this.#database, () => {
      if (this.#task(taskId)?.seq !== expectedSeq) return false;

      const run = (sql: string, ...values: Value[]) => this.#database.prepare(sql).run(...values);
      const { last } = this.#database
        .prepare('SELECT max(position) AS last FROM steps WHERE task_id = ?')
        .get(taskId);

      // It takes the place of the task's last event, so those who follow the feed are told nothing new.
      run(`UPDATE steps SET task_id = '', seq = position, json = '[]' WHERE task_id = ?`, taskId);
      run(`INSERT OR IGNORE INTO steps VALUES (?, '', ?, '[]')`, last - 1, last - 1);
      run('REPLACE INTO steps VALUES (?, ?, 1, ?)', last, taskId, JSON.stringify([pruned]));
      run('DELETE FROM tasks WHERE id = ?', taskId);
      this.#archive({ entries: [], seal });
      return true;
    });
  }

  signingKey(): KeyObject {
    const isSealed = () => this.#database.prepare('SELECT 1 FROM seals LIMIT 1').get() !== undefined;

    this.#key ??= this.#keyFile && isSealed() ? readSigningKey(this.#keyFile) : loadSigningKey(this.#keyFile);
    return this.#key;
  }

  async close(): Promise<void> {
    closeDatabase(this.#database);
    this.#owners.leave();
  }

  /** Throws unless the key that sealed the chain is there. It is asked before a task can spend anything. */
  checkKey(): void {
    if (this.#isKeyChecked) return;

    const last = this.#endOfChain();
    if (last && this.#keyFile) refuseOtherKey(this.#keyFile, this.signingKey(), last);
    this.#isKeyChecked = last !== undefined;
  }

  #archive({ entries, seal: sealAfter }: NonNullable<Append['archive']>): void {
    for (const entry of entries)
      this.#database.prepare('INSERT INTO ledger VALUES (NULL, ?)').run(JSON.stringify(entry));

    const seal = sealAfter(this.#endOfChain());
    this.#database
      .prepare('INSERT INTO seals VALUES (?, ?, ?)')
      .run(seal.index, seal.taskId, JSON.stringify(seal));
  }

  #endOfChain(): Seal | undefined {
    return this.#documents<Seal>('SELECT json FROM seals ORDER BY place DESC LIMIT 1')[0];
  }

  #task(id: string): { seq: number; owner: string | null } | undefined {
    return this.#database
      .prepare('SELECT owner, (SELECT max(seq) FROM steps WHERE task_id = id) AS seq FROM tasks WHERE id = ?')
      .get(id);
  }

  /** `data_version` moves only when another connection commits. One statement reads both at one moment. */
  #latest(): { version: unknown; position: number } {
    return this.#database
      .prepare(`SELECT data_version AS version, (${FEED_END}) AS position FROM pragma_data_version`)
      .get();
  }

  #eventsSince(taskId: string, seq: number): DeliberationEvent[] {
    const query = this.#database.prepare(
      'SELECT seq, json FROM steps WHERE task_id = ? AND seq > ? ORDER BY seq',
    );
    return query.all(taskId, seq).flatMap((step) => this.#eventsIn(step).slice(seq - step.seq));
  }

  #eventsIn({ json }: { json: string }): DeliberationEvent[] {
    return this.#database.parse(json);
  }

  #documents<Document>(sql: string, ...values: Value[]): Document[] {
    const rows = this.#database.prepare(sql).all(...values);
    return rows.map((row) => this.#database.parse(row.json));
  }
}
