import { type Token, type TokenStore, tokenOf } from '../tokens/store.js';
import { closeDatabase, type Database, openDatabase } from './database.js';

const migrations = [
  `CREATE TABLE tokens (
     name TEXT PRIMARY KEY, role TEXT NOT NULL, created_at INTEGER NOT NULL, hash TEXT NOT NULL UNIQUE
   );`,
  'ALTER TABLE tokens ADD COLUMN expires_at INTEGER;',
];

const TOKENS = 'SELECT name, role, created_at AS createdAt, expires_at AS expiresAt FROM tokens';

export class SqliteTokenStore implements TokenStore {
  readonly #database: Database;

  constructor(path: string) {
    // A power cut must not bring a revoked token back.
    this.#database = openDatabase({ path, migrations, synchronous: 'full' });
  }

  async add({ name, role, createdAt, expiresAt }: Token, hash: string): Promise<boolean> {
    const insert = this.#database.prepare('INSERT INTO tokens VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING');
    return insert.run(name, role, createdAt, hash, expiresAt ?? null).changes > 0;
  }

  async find(hash: string): Promise<Token | undefined> {
    const row = this.#database.prepare(`${TOKENS} WHERE hash = ?`).get(hash);
    return row && tokenOf(row);
  }

  async list(): Promise<Token[]> {
    return this.#database.prepare(`${TOKENS} ORDER BY name`).all().map(tokenOf);
  }

  async revoke(name: string): Promise<boolean> {
    return this.#database.prepare('DELETE FROM tokens WHERE name = ?').run(name).changes > 0;
  }

  async close(): Promise<void> {
    closeDatabase(this.#database);
  }
}
