import { AGENT_CARD_PATH } from '@a2a-js/sdk';
import { Hono } from 'hono';
import { cors } from 'hono/cors';
import { etag } from 'hono/etag';
import { secureHeaders } from 'hono/secure-headers';
import { FormicaryError } from '../base/errors.js';
import { A2A_PATH, serveA2a, serveCard } from './a2a/endpoint.js';
import { API_PATH } from './api/path.js';
import type { Env, Services } from './context.js';
import { authenticate, checkHost, checkOrigin, checkSize, trustedOrigins } from './guards.js';
import { drainingError } from './intake.js';
import { serveMcp } from './mcp.js';
import { observatory } from './observatory.js';
import { openApiDocument } from './openapi.js';
import { refusalOf } from './refusals.js';
import { apiRouter } from './router.js';
import { serveSlack } from './slack.js';
import { observeRequests } from './telemetry/requests.js';

/** Only the log and the metrics see it. */
const CALLER_LEFT = 499;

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
  const { settings, backend, council, intake, feed, metrics, log } = services;
  const withinLimit = checkSize(settings.limits.requestBytes);
  const document = openApiDocument();
  const app = new Hono<Env>();

  app.use(observeRequests(services), strictHeaders, checkHost(settings), checkOrigin(settings));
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
  app.get(`/${AGENT_CARD_PATH}`, etag(), serveCard(services));
  if (settings.slack) {
    app.post('/slack/commands', withinLimit, serveSlack(services, settings.slack.signingSecretEnv));
  }

  app.use(authenticate(backend.tokens, settings.limits.requestsPerMinute));
  app.use(withinLimit, async (c, next) => {
    await next();
    c.header('cache-control', 'no-store');
  });

  app.route(API_PATH, apiRouter(services));
  app.get(`${API_PATH}/openapi.json`, (c) => c.json(document));
  app.on('POST', [A2A_PATH, `${A2A_PATH}/`], serveA2a(services));
  app.all('/mcp', serveMcp(services));
  app.get('/metrics', async (c) => {
    metrics.running.set(council.running().length);
    metrics.streams.set(feed.streams);
    return c.body(await metrics.registry.metrics(), 200, { 'content-type': metrics.registry.contentType });
  });

  app.all('*', (c) => {
    const remedy = `${API_PATH}/openapi.json lists the routes.`;
    throw new FormicaryError('unknown_route', `There is nothing at ${c.req.path}.`, remedy);
  });

  app.onError((thrown, c) => {
    if (c.env.ended.aborted) return new Response(null, { status: CALLER_LEFT });

    const { status, headers, error } = refusalOf(thrown, log);
    return c.json({ error }, status, headers);
  });
  return app;
}
