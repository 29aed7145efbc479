import { Hono } from 'hono';
import { cors } from 'hono/cors';
import { secureHeaders } from 'hono/secure-headers';
import { FormicaryError } from '../base/errors.js';
import { API_PATH } from './api/path.js';
import type { Env, Services } from './context.js';
import { authenticate, checkHost, checkOrigin, limitBody, trustedOrigins } from './guards.js';
import { drainingError } from './intake.js';
import { observatory } from './observatory.js';
import { refusalOf } from './refusals.js';
import { apiRouter } from './router.js';

const SELF = ["'self'"];
const NONE = ["'none'"];

const strictHeaders = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    fontSrc: SELF,
    connectSrc: SELF,
    imgSrc: [...SELF, 'data:'],
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
  },
  xFrameOptions: 'DENY',
  // Whether a host is only ever reached over TLS is for the proxy that adds TLS to say.
  strictTransportSecurity: false,
});

/** Requests pass from top to bottom, so all that follows `authenticate` needs a token. */
export function createApp(services: Services, webFolder: string): Hono<Env> {
  const { settings, backend, intake, log } = services;
  const app = new Hono<Env>();

  app.use(strictHeaders, checkHost(settings), checkOrigin(settings));
  if (settings.allowedOrigins.length > 0) {
    app.use(cors({ origin: trustedOrigins(settings), exposeHeaders: ['retry-after'], maxAge: 600 }));
  }

  app.get('/healthz', (c) => c.json({ status: 'up' }));
  app.get('/readyz', async (c) => {
    if (intake.isDraining) throw drainingError();

    await backend.checkReady().catch((error: unknown) => {
      log.warn({ err: error }, 'not ready');
      throw new FormicaryError('store_unavailable', 'A store does not answer.', "See the server's log.");
    });
    return c.json({ status: 'ready' });
  });
  app.get('*', observatory(webFolder));

  app.use(authenticate(backend.tokens, settings.limits.requestsPerMinute));
  app.use(limitBody(settings.limits.requestBytes), async (c, next) => {
    await next();
    c.header('cache-control', 'no-store');
  });

  app.route(API_PATH, apiRouter(services));

  app.all('*', (c) => {
    const remedy = `${API_PATH}/openapi.json lists the routes.`;
    throw new FormicaryError('unknown_route', `There is nothing at ${c.req.path}.`, remedy);
  });

  app.onError((thrown, c) => {
    const { status, headers, error } = refusalOf(thrown);
    if (status === 500) log.error({ err: thrown, path: c.req.path }, 'a request failed');
    return c.json({ error }, status, headers);
  });
  return app;
}
