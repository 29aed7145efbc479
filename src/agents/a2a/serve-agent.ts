import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { z } from 'zod';
import { FormicaryError, messageOf } from '../../base/errors.js';
import { validate } from '../../base/validate.js';
import type { Agent } from '../../council/agent.js';
import { nameSchema } from '../../council/task.js';
import { agentRoutes, type RouteOptions } from './routes.js';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[?::1\]?)$/i;

export interface ServeOptions extends RouteOptions {
  /** The port to listen on. Default: a free one. */
  port?: number;
  /** The address to listen on. Default: 127.0.0.1. */
  host?: string;
  /** In place of `tokenEnv`, on loopback only: every user and program of this machine may call it. */
  anonymous?: boolean;
}

export interface ServedAgent {
  /** What goes after `a2a:` in the settings. */
  url: string;
  /** Cancels the tasks that are running, and stops listening. */
  close(): Promise<void>;
}

const agentSchema = z.object({ id: nameSchema, skills: z.array(nameSchema), execute: z.function() });

const optionsSchema = z.strictObject({
  port: z.int().min(0).max(65_535).default(0),
  host: z.string().min(1).default('127.0.0.1'),
  publicUrl: z.url().optional(),
  tokenEnv: z.string().min(1).optional(),
  anonymous: z.boolean().default(false),
  description: z.string().optional(),
  version: z.string().optional(),
});

/**
 * Serves an agent over A2A 1.0 and 0.3, to councils and to plain A2A callers. `execute` runs once for each of the last
 * 10,000 idempotency keys, which are kept in memory. All holders of the token see the same tasks.
 */
export async function serveAgent(agent: Agent, options: ServeOptions = {}): Promise<ServedAgent> {
  validate(agentSchema, agent, 'the agent');
  const { port, host, anonymous, ...rest } = validate(optionsSchema, options, 'the options');

  if (!rest.tokenEnv && !(anonymous && LOOPBACK.test(host))) {
    const cause = `With no token, anyone who reaches ${host} could give this agent work and read its tasks.`;
    const remedy =
      'Set tokenEnv to the variable that holds one, or, on 127.0.0.1 only, set anonymous to true.';
    throw new FormicaryError('token_missing', cause, remedy);
  }

  const routes = agentRoutes(agent, rest);
  const publicHost = rest.publicUrl && new URL(rest.publicUrl).hostname;

  // Without a token, a web page could get in by pointing its own name at the loopback address.
  function guarded(request: Request) {
    const { hostname } = new URL(request.url);
    const isWelcome = rest.tokenEnv || LOOPBACK.test(hostname) || hostname === publicHost;
    return isWelcome ? routes.app.fetch(request) : new Response('Unknown host.', { status: 403 });
  }

  const server = createServer(getRequestListener(guarded, { overrideGlobalObjects: false }));
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    throw new FormicaryError('cannot_listen', `${messageOf(error)}.`, 'Choose another port or host.');
  });

  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      routes.close();
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
