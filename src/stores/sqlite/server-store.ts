import { closeDatabase, type Database, openDatabase } from './database.js';

const migrations = [
  `CREATE TABLE cap (
     only INTEGER PRIMARY KEY CHECK (only = 1), max_usd REAL NOT NULL, spent_usd REAL NOT NULL,
     is_cost_known INTEGER NOT NULL, since INTEGER NOT NULL, set_by TEXT
   );
   CREATE TABLE requests (name TEXT PRIMARY KEY, at INTEGER NOT NULL, answer TEXT);
   CREATE INDEX requests_by_time ON requests (at);`,
];

export interface Cap {
  maxUsd: number;
  spentUsd: number;
  /** False once an agent has not said what it spent. */
  isCostKnown: boolean;
  since: number;
  by?: string;
}

/** What a server must not forget when it ends: the cap on its agents, and the requests that it has taken. */
export class ServerStore {
  readonly #database: Database;

  constructor(path: string) {
    this.#database = openDatabase({ path, migrations, synchronous: 'full' });
  }

  cap(): Cap | undefined {
    const row = this.#database.prepare('SELECT * FROM cap').get();
    if (!row) return undefined;

    return {
      maxUsd: row.max_usd,
      spentUsd: row.spent_usd,
      isCostKnown: Boolean(row.is_cost_known),
      since: row.since,
      by: row.set_by ?? undefined,
    };
  }

  /** What was spent stays counted. */
  setCap(maxUsd: number, at: number, by?: string): void {
    this.#run(
      `INSERT INTO cap VALUES (1, ?, 0, 1, ?, ?)
       ON CONFLICT DO UPDATE SET max_usd = excluded.max_usd, set_by = excluded.set_by`,
      maxUsd,
      at,
      by ?? null,
    );
  }

  setSpending({ spentUsd, isCostKnown }: Pick<Cap, 'spentUsd' | 'isCostKnown'>): void {
    this.#run('UPDATE cap SET spent_usd = ?, is_cost_known = ?', spentUsd, Number(isCostKnown));
  }

  endCap(): void {
    this.#run('DELETE FROM cap');
  }

  /** False if a request of this name was begun before. */
  beginRequest(name: string, at: number): boolean {
    return this.#run('INSERT INTO requests VALUES (?, ?, NULL) ON CONFLICT DO NOTHING', name, at) > 0;
  }

  finishRequest(name: string, answer: unknown): void {
    this.#run('UPDATE requests SET answer = ? WHERE name = ?', JSON.stringify(answer), name);
  }

  /** Undefined for a request that was begun and not finished. */
  answerTo(name: string): unknown {
    const answer = this.#database.prepare('SELECT answer FROM requests WHERE name = ?').get(name)?.answer;
    return answer ? this.#database.parse(answer) : undefined;
  }

  forgetRequest(name: string): void {
    this.#run('DELETE FROM requests WHERE name = ?', name);
  }

  forgetRequestsBefore(time: number): void {
    this.#run('DELETE FROM requests WHERE at < ?', time);
  }

  async close(): Promise<void> {
    closeDatabase(this.#database);
  }

  #run(sql: string, ...values: (string | number | null)[]): number {
    return Number(this.#database.prepare(sql).run(...values).changes);
  }
}
