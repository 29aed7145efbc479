import { hash, randomBytes } from 'node:crypto';
import { z } from 'zod';
import { FormicaryError } from '../base/errors.js';
import { validate } from '../base/validate.js';
import { ROLES, type Token, type TokenStore } from '../stores/tokens/store.js';

/** The name of the token that a first start makes. */
const OWNER = 'owner';

const holderSchema = z.strictObject({
  name: z
    .string()
    .trim()
    .toLowerCase()
    .max(64)
    .regex(/^[\p{L}\d][\p{L}\d ._@-]*$/u, 'Start with a letter or a digit, and add only spaces and . _ @ -'),
  role: z.enum(ROLES),
});

export interface IssuedToken extends Token {
  /** Shown once. Only its hash is stored. */
  secret: string;
}

export async function issueToken(store: TokenStore, holder: { name: string; role: string }) {
  const { name, role } = validate(holderSchema, holder, 'the token');
  const issued = await tryToIssue(store, { name, role });
  if (issued) return issued;

  const remedy = 'Choose another name, or revoke that token first.';
  throw new FormicaryError('token_exists', `There is a token named "${name}" already.`, remedy, { name });
}

/** A token for whoever starts the server, where there is none at all or `replace` is set. */
export async function issueOwnerToken(store: TokenStore, replace: boolean): Promise<IssuedToken | undefined> {
  if (replace) await store.revoke(OWNER);
  else if ((await store.list()).length > 0) return undefined;

  return tryToIssue(store, { name: OWNER, role: 'operator' });
}

export function findToken(store: TokenStore, secret: string): Promise<Token | undefined> {
  return store.find(hashOf(secret));
}

/** In the fragment, which a browser sends to no server and writes to no log. */
export function signInLink(url: string, secret: string): string {
  return `${url.replace(/\/$/, '')}/#token=${secret}`;
}

async function tryToIssue(
  store: TokenStore,
  holder: Omit<Token, 'createdAt'>,
): Promise<IssuedToken | undefined> {
  const token = { ...holder, createdAt: Date.now() };
  const secret = `fmc_${randomBytes(32).toString('hex')}`;

  return (await store.add(token, hashOf(secret))) ? { ...token, secret } : undefined;
}

/** The secret is 256 random bits, so a slow hash would add nothing. */
function hashOf(secret: string): string {
  return hash('sha256', secret);
}
