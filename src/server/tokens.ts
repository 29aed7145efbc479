import { hash, randomBytes } from 'node:crypto';
import { z } from 'zod';
import { FormicaryError } from '../base/errors.js';
import { DAY_MS } from '../base/time.js';
import { validate } from '../base/validate.js';
import { ROLES, type Token, type TokenStore } from '../stores/tokens/store.js';

/** The name of the token that a first start makes. */
const OWNER = 'owner';

const MAX_DAYS = 36_500;

const holderSchema = z.strictObject({
  name: z
    .string()
    .trim()
    .toLowerCase()
    .max(64)
    .regex(/^[\p{L}\d][\p{L}\d ._@-]*$/u, 'Start with a letter or a digit, and add only spaces and . _ @ -'),
  role: z.enum(ROLES),
  days: z.number().positive().max(MAX_DAYS).optional(),
});

export interface IssuedToken extends Token {
  /** Shown once. Only its hash is stored. */
  secret: string;
}

/** Without `days` it lasts until it is revoked. It takes the place of an expired token of its name. */
export async function issueToken(store: TokenStore, holder: { name: string; role: string; days?: number }) {
  const { name, role, days } = validate(holderSchema, holder, 'the token');
  if ((await store.list()).some((token) => token.name === name && hasExpired(token)))
    await store.revoke(name);

  const expiry = days && { expiresAt: Date.now() + Math.ceil(days * DAY_MS) };
  const issued = await tryToIssue(store, { name, role, ...expiry });
  if (issued) return issued;

  const remedy = 'Choose another name, or revoke that token first.';
  throw new FormicaryError('token_exists', `There is a token named "${name}" already.`, remedy, { name });
}

/** A token for whoever starts the server, where no other would let them in or `replace` is set. */
export async function issueOwnerToken(store: TokenStore, replace: boolean): Promise<IssuedToken | undefined> {
  const tokens = await store.list();
  if (!replace && !tokens.every(hasExpired)) return undefined;

  if (tokens.some(({ name }) => name === OWNER)) await store.revoke(OWNER);
  return tryToIssue(store, { name: OWNER, role: 'operator' });
}

/** The token that a secret stands for now, or why it stands for none. */
export async function checkSecret(store: TokenStore, secret: string): Promise<Token | { refusal: string }> {
  const token = await store.find(hashOf(secret));
  if (!token) return { refusal: 'The token is unknown or revoked.' };

  return hasExpired(token) ? { refusal: `The token of ${token.name} has expired.` } : token;
}

export function hasExpired({ expiresAt = Number.POSITIVE_INFINITY }: Token): boolean {
  return expiresAt <= Date.now();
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
