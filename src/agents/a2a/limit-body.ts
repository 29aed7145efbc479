import type { MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';

/**
 * Hono's limit, for a listener that leaves the global `Request` alone. Hono copies a request whose length is
 * not stated, and the global one cannot copy the listener's own kind.
 */
export function limitBody(options: Parameters<typeof bodyLimit>[0]): MiddlewareHandler {
  const limit = bodyLimit(options);

  return (c, next) => {
    if (c.req.method === 'GET' || c.req.method === 'HEAD') return next();

    if (!c.req.header('content-length')) {
      const { url, method, headers, body, signal } = c.req.raw;
      c.req.raw = new Request(url, { method, headers, body, signal, duplex: 'half' });
    }
    return limit(c, next);
  };
}
