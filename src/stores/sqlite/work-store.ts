import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { ItemEvent } from '../../work/item.js';
import type { TranscriptEntry, WorkStore } from '../../work/ports/store.js';
import { closeDatabase, type Database, openDatabase, transaction } from './database.js';
import { tryLock } from './owners.js';

const migrations = [
  `CREATE TABLE events (
     position INTEGER PRIMARY KEY, item TEXT NOT NULL, seq INTEGER NOT NULL, json TEXT NOT NULL, UNIQUE (item, seq)
   );
   CREATE TABLE transcript (position INTEGER PRIMARY KEY, item TEXT NOT NULL, json TEXT NOT NULL);
   CREATE INDEX transcript_by_item ON transcript (item, position);`,
];

export class SqliteWorkStore implements WorkStore {
  readonly #database: Database;
  readonly #locks: string;
  readonly #onEntry: ((id: string, entry: TranscriptEntry) => void) | undefined;

  /** Beside the file at `path` it keeps `<path>.locks/`. */
  constructor(path: string, onEntry?: (id: string, entry: TranscriptEntry) => void) {
    this.#onEntry = onEntry;
    this.#database = openDatabase({ path, migrations });
    this.#locks = `${path}.locks`;
  }

  async append(id: string, expectedSeq: number, events: readonly ItemEvent[]): Promise<boolean> {
    return transaction(this.#database, () => {
      const latest = this.#database.prepare('SELECT max(seq) AS seq FROM events WHERE item = ?').get(id);
      if ((latest?.seq ?? 0) !== expectedSeq) return false;

      for (const [index, event] of events.entries()) {
        this.#database
          .prepare('INSERT INTO events VALUES (NULL, ?, ?, ?)')
          .run(id, expectedSeq + index + 1, JSON.stringify(event));
      }
      return true;
    });
  }

  async readSince(position: number) {
    const rows = this.#database
      .prepare('SELECT * FROM events WHERE position > ? ORDER BY position')
      .all(position);
    return rows.map((row) => ({
      position: row.position,
      id: row.item,
      event: this.#database.parse<ItemEvent>(row.json),
    }));
  }

  async history(id: string): Promise<ItemEvent[]> {
    const rows = this.#database.prepare('SELECT json FROM events WHERE item = ? ORDER BY seq').all(id);
    return rows.map(({ json }) => this.#database.parse(json));
  }

  async transcribe(id: string, entry: TranscriptEntry): Promise<void> {
    this.#database.prepare('INSERT INTO transcript VALUES (NULL, ?, ?)').run(id, JSON.stringify(entry));
    this.#onEntry?.(id, entry);
  }

  async transcript(id: string, position: number, limit: number) {
    const query =
      'SELECT position, json FROM transcript WHERE item = ? AND position > ? ORDER BY position LIMIT ?';
    const before = 'SELECT position FROM transcript WHERE item = ? ORDER BY position DESC LIMIT 1 OFFSET ?';
    const after =
      position < 0 ? (this.#database.prepare(before).get(id, -position)?.position ?? 0) : position;
    const rows = this.#database.prepare(query).all(id, after, limit);
    return rows.map((row) => ({
      ...this.#database.parse<TranscriptEntry>(row.json),
      position: row.position,
    }));
  }

  async latestEntry(id: string): Promise<TranscriptEntry | undefined> {
    const row = this.#database
      .prepare('SELECT json FROM transcript WHERE item = ? ORDER BY position DESC LIMIT 1')
      .get(id);
    return row && this.#database.parse(row.json);
  }

  eraseTranscript(id: string): void {
    this.#database.prepare('DELETE FROM transcript WHERE item = ?').run(id);
  }

  lock(name: string): (() => void) | undefined {
    mkdirSync(this.#locks, { recursive: true });
    const lock = tryLock(join(this.#locks, encodeURIComponent(name)));
    return lock && (() => lock.close());
  }

  async close(): Promise<void> {
    closeDatabase(this.#database);
  }
}
