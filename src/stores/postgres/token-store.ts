import { type Token, type TokenRow, type TokenStore, tokenOf } from '../tokens/store.js';
import { type Format, Postgres, type PostgresOptions, type Query } from './database.js';

export const tokensFormat: Format = {
  name: 'tokens',
  migrations: [
    `CREATE TABLE formicary.tokens (
       name text COLLATE "C" PRIMARY KEY, role text NOT NULL, created_at bigint NOT NULL, hash text NOT NULL UNIQUE
     );`,
    'ALTER TABLE formicary.tokens ADD COLUMN expires_at bigint;',
  ],
};

const TOKENS =
  'SELECT name, role, created_at AS "createdAt", expires_at AS "expiresAt" FROM formicary.tokens';

export class PostgresTokenStore implements TokenStore {
  readonly #database: Postgres;

  constructor(options: PostgresOptions) {
    this.#database = new Postgres(options, tokensFormat);
  }

  add(token: Token, hash: string): Promise<boolean> {
    return addToken(this.#database.patientQuery, token, hash);
  }

  async find(hash: string): Promise<Token | undefined> {
    return (await this.#database.patientQuery<TokenRow>(`${TOKENS} WHERE hash = $1`, [hash])).map(tokenOf)[0];
  }

  async list(): Promise<Token[]> {
    return (await this.#database.patientQuery<TokenRow>(`${TOKENS} ORDER BY name`)).map(tokenOf);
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
  { name, role, createdAt, expiresAt }: Token,
  hash: string,
): Promise<boolean> {
  const added = await query(
    `INSERT INTO formicary.tokens VALUES ($1, $2, $3, $4, $5)
     ON CONFLICT (name) DO UPDATE SET role = tokens.role WHERE tokens.hash = $4 RETURNING name`,
    [name, role, createdAt, hash, expiresAt ?? null],
  );
  return added.length > 0;
}
