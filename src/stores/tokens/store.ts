/** Each role may do all that the ones before it may. */
export const ROLES = ['viewer', 'agent', 'operator'] as const;

export type Role = (typeof ROLES)[number];

export interface Token {
  /** Whom it speaks as. It is in lower case. */
  name: string;
  role: Role;
  createdAt: number;
  /** From then on it is refused. Missing for a token that lasts until it is revoked. */
  expiresAt?: number;
}

export type TokenRow = Omit<Token, 'expiresAt'> & { expiresAt: number | null };

export function tokenOf({ expiresAt, ...token }: TokenRow): Token {
  return expiresAt === null ? token : { ...token, expiresAt };
}

/** Where servers keep their tokens. It never sees a secret, only its hash. Several processes may share one. */
export interface TokenStore {
  /** False, and nothing changes, if the name is taken. */
  add(token: Token, hash: string): Promise<boolean>;
  find(hash: string): Promise<Token | undefined>;
  /** By name. */
  list(): Promise<Token[]>;
  /** False if there is no such token. No process finds it once this resolves. */
  revoke(name: string): Promise<boolean>;
  close(): Promise<void>;
}
