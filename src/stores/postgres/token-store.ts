import type { Token, TokenStore } from '../tokens/store.js';
import { type Format, Postgres, type PostgresOptions, type Query } from './database.js';

export const tokensFormat: Format = {
  name: 'tokens',
  migrations: [
    `CREATE TABLE formicary.tokens (
       name text COLLATE "C" PRIMARY KEY, role text NOT NULL, created_at bigint NOT NULL, hash text NOT NULL UNIQUE
     );`,
  ],
};

const TOKENS = 'SELECT name, role, created_at AS "createdAt" FROM formicary.tokens';

export class PostgresTokenStore implements TokenStore {
  readonly #database: Postgres;

  constructor(options: PostgresOptions) {
    this.#database = new Postgres(options, tokensFormat);
  }

  add(token: Token, hash: string): Promise<boolean> {
    return addToken(this.#database.patientQuery, token, hash);
  }

  async find(hash: string): Promise<Token | undefined> {
    return (await this.#database.patientQuery<Token>(`${TOKENS} WHERE hash = $1`, [hash]))[0];
  }

  list(): Promise<Token[]> {
    return this.#database.patientQuery(`${TOKENS} ORDER BY name`);
  }

  async revoke(name: string): Promise<boolean> {
    const revoked = await this.#database.query(
      'DELETE FROM formicary.tokens WHERE name = $1 RETURNING name',
      [name],
    );
    return revoked.length > 0;
  }

  close(): Promise<void> {
    return this.#database.close();
  }
}

/** Safe to repeat: a name that already has this very hash counts as added. */
export async function addToken(
  query: Query,
  { name, role, createdAt }: Token,
  hash: string,
): Promise<boolean> {
  const added = await query(
    `INSERT INTO formicary.tokens VALUES ($1, $2, $3, $4)
     ON CONFLICT (name) DO UPDATE SET role = tokens.role WHERE tokens.hash = $4 RETURNING name`,
    [name, role, createdAt, hash],
  );
  return added.length > 0;
}
