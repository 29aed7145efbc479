import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import {
  createMcpHandler,
  hostHeaderValidationResponse,
  isLegacyRequest,
  localhostAllowedHostnames,
  localhostAllowedOrigins,
  type Notification,
  originValidationResponse,
  type ServerNotifier,
  WebStandardStreamableHTTPServerTransport as SessionTransport,
} from '@modelcontextprotocol/server';
import { createFront, keepInformed, watchWhatIsListenedTo } from './front.js';
import type { Gateway } from './gateway.js';
import { HostTasks } from './host-tasks.js';

const PATH = '/mcp';
/** Hosts often leave without a word, so past this many the session unused for longest is ended. */
const MAX_SESSIONS = 1000;

export interface HttpGateway {
  url: string;
  close(): Promise<void>;
}

/** Serves any number of hosts over streamable HTTP, on loopback only. Port 0 takes a free one. */
export async function serveOnHttp(gateway: Gateway, port: number): Promise<HttpGateway> {
  const older = olderProtocol(gateway);
  const newer = newerProtocol(gateway);

  async function answer(request: Request): Promise<Response> {
    const refusal =
      hostHeaderValidationResponse(request, localhostAllowedHostnames()) ??
      originValidationResponse(request, localhostAllowedOrigins());
    if (refusal) return refusal;
    if (new URL(request.url).pathname !== PATH) return new Response(`MCP is at ${PATH}.`, { status: 404 });

    await gateway.start();
    return ((await isLegacyRequest(request)) ? older : newer).answer(request);
  }

  const server = createServer(getRequestListener(answer, { overrideGlobalObjects: false }));
  await once(server.listen(port, '127.0.0.1'), 'listening');
  await gateway.start();

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${PATH}`,
    async close() {
      server.close();
      await Promise.all([older.close(), newer.close()]);
      server.closeAllConnections();
    },
  };
}

/** Each session is a conversation of its own. */
function olderProtocol(gateway: Gateway) {
  const sessions = new Map<string, { transport: SessionTransport; tasks: HostTasks }>();

  async function end(id: string): Promise<void> {
    const session = sessions.get(id);
    sessions.delete(id);
    await session?.tasks.end();
    await session?.transport.close();
  }

  async function open(request: Request): Promise<Response> {
    const tasks = new HostTasks(gateway);
    const server = createFront(gateway, tasks);
    const transport: SessionTransport = new SessionTransport({
      sessionIdGenerator: randomUUID,
      onsessionclosed: end,
      async onsessioninitialized(id) {
        keepInformed(server, gateway);
        sessions.set(id, { transport, tasks });

        const [oldest = id] = sessions.keys();
        if (sessions.size > MAX_SESSIONS) await end(oldest);
      },
    });

    await server.connect(transport);
    return transport.handleRequest(request);
  }

  return {
    async answer(request: Request): Promise<Response> {
      const id = request.headers.get('mcp-session-id');
      if (id === null) return open(request);

      const session = sessions.get(id);
      if (!session) return new Response('This session has ended. Start a new one.', { status: 404 });

      sessions.delete(id);
      sessions.set(id, session);
      return session.transport.handleRequest(request);
    },
    close: () => Promise.all([...sessions.keys()].map(end)),
  };
}

/** It has no sessions, so all its hosts share one conversation. */
function newerProtocol(gateway: Gateway) {
  const tasks = new HostTasks(gateway);
  const handler = createMcpHandler(() => createFront(gateway, tasks), { legacy: 'reject' });
  gateway.listen((notification) => publish(notification, handler.notify));

  return {
    async answer(request: Request): Promise<Response> {
      const copy = request.headers.get('mcp-method') === 'subscriptions/listen' ? request.clone() : undefined;
      const response = await handler.fetch(request);

      if (copy && response.ok) await watchWhatIsListenedTo(await copy.json(), gateway);
      return response;
    },
    close: () => Promise.all([tasks.end(), handler.close()]),
  };
}

function publish({ method, params }: Notification, notifier: ServerNotifier): void {
  if (method === 'notifications/tools/list_changed') notifier.toolsChanged();
  if (method === 'notifications/prompts/list_changed') notifier.promptsChanged();
  if (method === 'notifications/resources/list_changed') notifier.resourcesChanged();
  if (method === 'notifications/resources/updated') notifier.resourceUpdated(String(params?.uri));
}
