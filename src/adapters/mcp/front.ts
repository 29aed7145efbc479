import {
  type CompleteRequestParams,
  type CompleteResult,
  isSpecType,
  type Notification,
  type Prompt,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { IDENTITY } from './connect.js';
import { tiedTo, unheard } from './forwarding.js';
import type { Gateway, Route } from './gateway.js';
import type { HostTasks } from './host-tasks.js';
import { CALL, HINT, SEARCH, serveTools } from './tools.js';
import { gather, type Upstream } from './upstream.js';

/** All of them, since a server that starts late may bring any. */
const CAPABILITIES = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  completions: {},
  logging: {},
};

/** The one MCP server that a host sees. */
export function createFront(gateway: Gateway, tasks: HostTasks): Server {
  const server = new Server(IDENTITY, { capabilities: CAPABILITIES, instructions: instructionsOf(gateway) });

  serveTools(server, gateway, tasks);
  servePrompts(server, gateway);
  serveResources(server, gateway);
  serveCompletions(server, gateway);
  return server;
}

/** For a host that stays connected: tells it what the servers announce, until it leaves. */
export function keepInformed(server: Server, gateway: Gateway): void {
  const { resources, upstreams } = gateway;

  const stop = gateway.listen((notification) => {
    if (concerns(server, gateway, notification)) server.notification(notification).catch(unheard);
  });

  server.setRequestHandler('logging/setLevel', async ({ params }) => {
    await gather(upstreams, 'logging', async (client) =>
      client.getProtocolEra() === 'modern' ? [] : [await client.setLoggingLevel(params.level)],
    );
    return {};
  });

  server.onclose = () => {
    stop();
    for (const uri of resources.watchedBy(server)) void resources.unwatch(uri, server);
  };
}

function concerns(server: Server, { resources }: Gateway, { method, params }: Notification): boolean {
  // Only the older protocol has a greeting. For the newer, the SDK knows what the host listens to.
  const isOlder = server.getClientVersion() !== undefined;

  if (method.endsWith('/list_changed')) return true;
  if (method === 'notifications/resources/updated') {
    return !isOlder || resources.watchedBy(server).some((uri) => String(params?.uri).startsWith(uri));
  }
  return isOlder && ['notifications/message', 'notifications/elicitation/complete'].includes(method);
}

function instructionsOf({ options, upstreams }: Gateway): string {
  const hint = `Before using these tools on a new task, call ${HINT}: it tells what worked on similar tasks.`;
  if (options.searchOnly) {
    const names = upstreams.map(({ name }) => name).join(', ');
    return `${hint} Find tools with ${SEARCH}, and run them with ${CALL}. They come from: ${names}.`;
  }

  const theirs = upstreams
    .filter(({ instructions }) => instructions)
    .map(({ name, instructions }) => `For the tools whose names start with "${name}":\n${instructions}`);
  return [hint, ...theirs].join('\n\n');
}

function servePrompts(server: Server, gateway: Gateway): void {
  server.setRequestHandler('prompts/list', async () => {
    const routes = [...(await gateway.prompts())];
    return { prompts: routes.map(([name, { item }]) => ({ ...item, name })) };
  });

  server.setRequestHandler('prompts/get', async ({ method, params }, context) => {
    const { upstream, item } = await promptNamed(params.name, gateway);
    const client = await upstream.client();
    return client.request({ method, params: { ...params, name: item.name } }, tiedTo(context));
  });
}

async function promptNamed(name: string, gateway: Gateway): Promise<Route<Prompt>> {
  const route = await gateway.findPrompt(name);
  if (!route) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no prompt "${name}".`);
  return route;
}

function serveResources(server: Server, { resources }: Gateway): void {
  server.setRequestHandler('resources/list', async () => ({ resources: await resources.list() }));
  server.setRequestHandler('resources/templates/list', async () => ({
    resourceTemplates: await resources.listTemplates(),
  }));

  server.setRequestHandler('resources/read', ({ method, params }, context) =>
    resources.ask(params.uri, async (upstream) =>
      (await upstream.client()).request({ method, params }, tiedTo(context)),
    ),
  );

  server.setRequestHandler('resources/subscribe', async ({ params }) => {
    await resources.watch(params.uri, server);
    return {};
  });
  server.setRequestHandler('resources/unsubscribe', async ({ params }) => {
    await resources.unwatch(params.uri, server);
    return {};
  });
}

function serveCompletions(server: Server, gateway: Gateway): void {
  server.setRequestHandler('completion/complete', async ({ params }, context) => {
    const { ref } = params;
    if (ref.type === 'ref/resource') {
      return gateway.resources.ask(ref.uri, (upstream) => complete(upstream, params, context));
    }

    const { upstream, item } = await promptNamed(ref.name, gateway);
    return complete(upstream, { ...params, ref: { ...ref, name: item.name } }, context);
  });
}

async function complete(
  upstream: Upstream,
  params: CompleteRequestParams,
  context: ServerContext,
): Promise<CompleteResult> {
  if (!upstream.capabilities.completions) return { completion: { values: [] } };
  return (await upstream.client()).complete(params, tiedTo(context));
}

/** In the newer protocol the SDK answers a request to listen by itself, so the servers are told from here. */
export async function watchWhatIsListenedTo(message: unknown, gateway: Gateway): Promise<void> {
  if (!isSpecType.SubscriptionsListenRequest(message)) return;

  await gateway.start();
  for (const uri of message.params.notifications.resourceSubscriptions ?? []) {
    await gateway.resources.watch(uri, gateway).catch(unheard);
  }
}
