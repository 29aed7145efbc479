import { isIP } from 'node:net';
import type { MiddlewareHandler } from 'hono';
import { limitBody } from '../agents/a2a/limit-body.js';
import type { ServerSettings } from '../app/server-settings.js';
import { FormicaryError } from '../base/errors.js';
import { MINUTE_MS } from '../base/time.js';
import { ROLES, type Role, type TokenStore } from '../stores/tokens/store.js';
import type { Caller, Env } from './context.js';
import { checkSecret } from './tokens.js';

/** Stops a web page that points a name of its own at this server. It cannot do that with an IP address. */
export function checkHost({ host, publicUrl, allowedHosts }: ServerSettings): MiddlewareHandler {
  const names = ['localhost', host, ...allowedHosts, ...(publicUrl ? [new URL(publicUrl).hostname] : [])];

  return (c, next) => {
    const { hostname } = new URL(c.req.url);
    const isAddress = isIP(hostname.replace(/^\[|\]$/g, '')) > 0;
    if (isAddress || names.some((name) => name.toLowerCase() === hostname)) return next();

    const remedy = 'Add it to server.allowedHosts.';
    throw new FormicaryError('unknown_host', `This server does not answer to ${hostname}.`, remedy);
  };
}

export function trustedOrigins({ publicUrl, allowedOrigins }: ServerSettings): string[] {
  return [...allowedOrigins, ...(publicUrl ? [publicUrl] : [])].map((url) => new URL(url).origin);
}

/** The scheme is not compared, because a proxy in front may have taken TLS off. */
export function checkOrigin(settings: ServerSettings): MiddlewareHandler {
  const trusted = trustedOrigins(settings);

  return (c, next) => {
    const origin = c.req.header('origin');
    const isOurs = origin?.replace(/^https?:\/\//, '') === new URL(c.req.url).host;
    if (origin === undefined || isOurs || trusted.includes(origin)) return next();

    const remedy = 'Add it to server.allowedOrigins.';
    throw new FormicaryError('unknown_origin', `A page from ${origin} may not call this server.`, remedy);
  };
}

export function checkSize(maxSize: number): MiddlewareHandler {
  return limitBody({
    maxSize,
    onError() {
      const remedy = 'Send less, or raise server.limits.requestBytes.';
      throw new FormicaryError('too_large', `The request is over ${maxSize} bytes.`, remedy);
    },
  });
}

/** Finds out who calls, and counts the call against their rate. */
export function authenticate(tokens: TokenStore, perMinute: number): MiddlewareHandler<Env> {
  const spend = rateLimiter(perMinute);

  return async (c, next) => {
    const secret = c.req.header('authorization')?.match(/^Bearer +(\S+)$/i)?.[1];
    if (!secret) throw tokenNeeded('The request has no bearer token.');

    const token = await checkSecret(tokens, secret);
    if ('refusal' in token) throw tokenNeeded(token.refusal);

    const isRevoked = async () => 'refusal' in (await checkSecret(tokens, secret));
    c.set('caller', { name: token.name, role: token.role, isRevoked });
    spend(token.name);
    await next();
  };
}

export function tokenNeeded(cause: string): FormicaryError {
  return new FormicaryError('token_needed', cause, '`formicary token create` makes one.');
}

export function hasRole({ role }: Caller, needed: Role): boolean {
  return ROLES.indexOf(role) >= ROLES.indexOf(needed);
}

export function requireRole(caller: Caller, needed: Role): void {
  if (hasRole(caller, needed)) return;

  const cause = `This needs the ${needed} role, and ${caller.name} has the ${caller.role} role.`;
  throw new FormicaryError('role_needed', cause, 'Use another token.');
}

/** A bucket a name, which holds a minute's calls and refills evenly. */
function rateLimiter(perMinute: number): (name: string) => void {
  const buckets = new Map<string, { left: number; at: number }>();

  return (name) => {
    const now = performance.now();
    const { left: before, at } = buckets.get(name) ?? { left: perMinute, at: now };
    const left = Math.min(perMinute, before + ((now - at) / MINUTE_MS) * perMinute);

    if (left < 1) {
      const retryAfterSeconds = Math.ceil(((1 - left) / perMinute) * 60);
      const cause = `${name} has made over ${perMinute} requests in a minute.`;
      throw new FormicaryError('rate_limited', cause, 'Slow down.', { retryAfterSeconds });
    }
    buckets.set(name, { left: left - 1, at: now });
  };
}
