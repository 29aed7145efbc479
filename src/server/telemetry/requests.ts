import type { MiddlewareHandler } from 'hono';
import { matchedRoutes } from 'hono/route';
import type { Env, Services } from '../context.js';

/** Times and logs each request. Neither a query nor a body is logged, since both may hold what people wrote. */
export function observeRequests({ metrics, log }: Services): MiddlewareHandler<Env> {
  return async (c, next) => {
    const startedAt = performance.now();
    await next();

    const ms = performance.now() - startedAt;
    const { method } = c.req;
    const { status } = c.res;
    const route = matchedRoutes(c).find(({ path }) => !path.endsWith('*'))?.path ?? 'other';
    metrics.requests.observe({ method, route, status }, ms / 1000);

    const isRoutine = method === 'GET' && status < 400;
    const line = { method, path: c.req.path, status, caller: c.get('caller')?.name, ms: Math.round(ms) };
    log[isRoutine ? 'debug' : 'info'](line, 'request');
  };
}
