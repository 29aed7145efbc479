import { deserialize, serialize } from 'node:v8';
import type { Change, Position, Selection, StoredEntry, TrailStore, Written } from '../../trails/store.js';
import { closeDatabase, type Database, openDatabase, transaction } from './database.js';

const migrations = [
  `CREATE TABLE entries (
     seq INTEGER PRIMARY KEY AUTOINCREMENT,
     stream TEXT NOT NULL,
     key TEXT,
     task TEXT,
     user TEXT,
     at REAL NOT NULL,
     fact TEXT NOT NULL
   ) STRICT;
   CREATE INDEX entries_by_stream ON entries (stream, seq, at);
   CREATE INDEX entries_by_task ON entries (stream, task, seq) WHERE task IS NOT NULL;
   CREATE UNIQUE INDEX entries_by_key ON entries (stream, key) WHERE key IS NOT NULL;
   CREATE TABLE snapshots (stream TEXT PRIMARY KEY, seq INTEGER NOT NULL, state BLOB NOT NULL) STRICT;`,
];

const CONDITIONS = {
  stream: 'stream = ?',
  afterSeq: 'seq > ?',
  task: 'task = ?',
  user: 'user = ?',
  before: 'at < ?',
} satisfies Record<keyof Selection, string>;

interface Row {
  seq: number;
  key: string | null;
  task: string | null;
  user: string | null;
  at: number;
  fact: string;
}

export function sqliteTrailStore(options: { path: string; busyTimeoutMs?: number }): TrailStore {
  const { path } = options;
  const database = openDatabase({ ...options, migrations });
  const sql = (text: string) => database.prepare(text);
  database.exec('PRAGMA secure_delete = ON');

  function endsAt({ stream, seq }: Position): boolean {
    return (sql('SELECT max(seq) AS seq FROM entries WHERE stream = ?').get(stream)?.seq ?? 0) === seq;
  }

  function apply({ expect, erase = [], append = [] }: Change): Written {
    if (expect && !endsAt(expect)) return { kind: 'conflict' };

    let erased = 0;
    for (const selection of erase) {
      const { where, values } = conditionsOf(selection);
      const { changes } = sql(`DELETE FROM entries WHERE ${where}`).run(...values);
      if (changes) sql('DELETE FROM snapshots WHERE stream = ?').run(selection.stream);
      erased += Number(changes);
    }

    let added = 0;
    const insert = sql(`INSERT INTO entries (stream, key, task, user, at, fact) VALUES (?, ?, ?, ?, ?, ?)
                        ON CONFLICT DO NOTHING`);
    for (const { stream, key = null, task = null, user = null, at, fact } of append) {
      added += Number(insert.run(stream, key, task, user, at, JSON.stringify(fact)).changes);
    }
    return { kind: 'written', added, erased };
  }

  return {
    async write(change) {
      const written = transaction(database, () => apply(change));
      if (change.scrub) database.exec('PRAGMA wal_checkpoint(TRUNCATE)');
      return written;
    },

    async read(selection) {
      const { where, values } = conditionsOf(selection);
      const query = sql(`SELECT seq, key, task, user, at, fact FROM entries WHERE ${where} ORDER BY seq`);
      return (query.all(...values) as Row[]).map((row) => entryOf(database, selection.stream, row));
    },

    async streams(prefix) {
      return sql('SELECT DISTINCT stream FROM entries WHERE stream >= ? AND stream < ? ORDER BY stream')
        .all(prefix, `${prefix}\u{10FFFF}`)
        .map(({ stream }) => String(stream));
    },

    async saveSnapshot({ stream, seq, state }) {
      if (path === ':memory:') return;

      const bytes = serialize(state);
      try {
        transaction(database, () => {
          if (endsAt({ stream, seq })) sql('REPLACE INTO snapshots VALUES (?, ?, ?)').run(stream, seq, bytes);
        });
      } catch {
        // Advice must not fail because a cache could not be written.
      }
    },

    async loadSnapshot(stream) {
      const row = sql('SELECT seq, state FROM snapshots WHERE stream = ?').get(stream);
      try {
        return row && { stream, seq: row.seq, state: deserialize(row.state) };
      } catch {
        // A newer Node wrote it. It is only a cache.
        return undefined;
      }
    },

    close: async () => closeDatabase(database),
  };
}

function conditionsOf(selection: Selection): { where: string; values: (string | number)[] } {
  const given = Object.entries(CONDITIONS).flatMap(([name, condition]) => {
    const value = selection[name as keyof Selection];
    return value === undefined ? [] : [{ condition, value }];
  });
  return {
    where: given.map((each) => each.condition).join(' AND '),
    values: given.map((each) => each.value),
  };
}

function entryOf(database: Database, stream: string, { seq, key, task, user, at, fact }: Row): StoredEntry {
  return {
    stream,
    seq,
    key: key ?? undefined,
    task: task ?? undefined,
    user: user ?? undefined,
    at,
    fact: database.parse(fact),
  };
}
