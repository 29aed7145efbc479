import {
  A2A_VERSION_HEADER,
  AGENT_CARD_PATH,
  AgentCard,
  Extensions,
  HTTP_EXTENSION_HEADER,
} from '@a2a-js/sdk';
import { LEGACY_HTTP_EXTENSION_HEADER } from '@a2a-js/sdk/compat/v0_3';
import { LegacyJsonRpcTransportHandler } from '@a2a-js/sdk/compat/v0_3/server';
import { A2A_ERROR_CODE, ContentTypeNotSupportedError } from '@a2a-js/sdk/errors';
import {
  type A2ARequestHandler,
  DefaultRequestHandler,
  JsonRpcTransportHandler,
  ServerCallContext,
  validateVersion,
} from '@a2a-js/sdk/server';
import { type Context, Hono } from 'hono';
import { bearerAuth } from 'hono/bearer-auth';
import { etag } from 'hono/etag';
import { streamSSE } from 'hono/streaming';
import { FormicaryError } from '../../base/errors.js';
import type { Agent } from '../../council/agent.js';
import { fitsIn } from '../../council/depth.js';
import { type CardOptions, cardOf, legacyCardOf } from './card.js';
import { Executor, HANG_UP } from './executor.js';
import { limitBody } from './limit-body.js';
import { RecentTasks } from './recent-tasks.js';

const MAX_REQUEST_BYTES = 32_000_000;
const MAX_DEPTH = 500;
const LEGACY = '0.3';

export interface RouteOptions extends CardOptions {
  /** The address that the card gives, behind a proxy. By default, the one that the card was asked at. */
  publicUrl?: string;
}

export interface AgentRoutes {
  /** The card, and JSON-RPC at `/`. Mount it at any path with `route`. */
  app: Hono;
  /** Cancels the tasks that are running. */
  close(): void;
}

/** An agent as an A2A 1.0 and 0.3 endpoint, without a listener. */
export function agentRoutes(agent: Agent, options: RouteOptions = {}): AgentRoutes {
  const executor = new Executor(agent);
  const handler = new DefaultRequestHandler(cardOf(agent, '', options), new RecentTasks(), executor);
  const app = new Hono();

  app.get(`/${AGENT_CARD_PATH}`, etag(), (c) => {
    const url = options.publicUrl ?? c.req.url.slice(0, c.req.url.indexOf(`/${AGENT_CARD_PATH}`));
    return answerWithCard(c, cardOf(agent, url, options));
  });

  if (options.tokenEnv) app.post('/', bearerAuth({ token: tokenIn(options.tokenEnv) }));
  app.post('/', limitBody({ maxSize: MAX_REQUEST_BYTES }), (c) => answer(c, handler));

  return { app, close: () => executor.cancelAll() };
}

export async function answer(c: Context, handler: A2ARequestHandler): Promise<Response> {
  const { transport, toError, extensionHeader } = dialectOf(versionOf(c), handler);
  const json = await c.req.json().catch(() => undefined);
  const body = fitsIn(MAX_DEPTH, json) ? json : undefined;
  const refusal = (error: object) => ({ jsonrpc: '2.0', id: body?.id ?? null, error });

  const context = new ServerCallContext({
    requestedVersion: versionOf(c),
    requestedExtensions: Extensions.parseServiceParameter(c.req.header(extensionHeader)),
    state: new Map([[HANG_UP, c.req.raw.signal]]),
  });

  try {
    // A web page can post any other type to a local port without asking first.
    if (!/^application\/(a2a\+)?json\b/i.test(c.req.header('content-type') ?? '')) {
      throw new ContentTypeNotSupportedError('Send application/json.');
    }
    if (body === undefined) {
      const message = `Send JSON of at most ${MAX_DEPTH} levels.`;
      return c.json(refusal({ code: A2A_ERROR_CODE.PARSE_ERROR, message }));
    }
    validateVersion(context.requestedVersion, await handler.getAgentCard(), 'JSONRPC');

    const response = await transport.handle(body, context);
    if (context.activatedExtensions) c.header(extensionHeader, context.activatedExtensions.join(','));
    if (!(Symbol.asyncIterator in response)) return c.json(response as object);

    // A stream that fails before its first event is answered as a plain error.
    const first = await response.next();
    return streamSSE(c, async (stream) => {
      const send = (event: unknown) => stream.writeSSE({ data: JSON.stringify(event) });

      if (!first.done) await send(first.value);
      // Read to the end even if the caller has gone, because reading is what stores the task's progress.
      for await (const event of response) await send(event);
    });
  } catch (error) {
    return c.json(refusal(toError(error)));
  }
}

export function answerWithCard(c: Context, card: AgentCard): Response {
  c.header('Vary', A2A_VERSION_HEADER);
  c.header('Cache-Control', 'max-age=60');
  return c.json(versionOf(c) === LEGACY ? legacyCardOf(card) : (AgentCard.toJSON(card) as object));
}

function dialectOf(version: string, handler: A2ARequestHandler) {
  if (version === LEGACY) {
    return {
      transport: new LegacyJsonRpcTransportHandler(handler),
      toError: LegacyJsonRpcTransportHandler.mapToLegacyJSONRPCError,
      extensionHeader: LEGACY_HTTP_EXTENSION_HEADER,
    };
  }
  return {
    transport: new JsonRpcTransportHandler(handler),
    toError: JsonRpcTransportHandler.mapToJSONRPCError,
    extensionHeader: HTTP_EXTENSION_HEADER,
  };
}

function versionOf(c: Context): string {
  return c.req.header(A2A_VERSION_HEADER) || LEGACY;
}

function tokenIn(variable: string): string {
  const token = process.env[variable]?.trim();
  if (token && /^[\w.~+/-]+=*$/.test(token)) return token;

  const remedy = 'Set it to a long random text, such as the output of `openssl rand -hex 32`.';
  throw new FormicaryError('token_missing', `${variable} holds no bearer token.`, remedy, { variable });
}
