import type { Client } from '@modelcontextprotocol/client';
import { type ClientCapabilities, isInitializeRequest, type Server } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import { MAX_MESSAGE_BYTES } from '../../system/mcp-transport.js';
import { tiedTo } from './forwarding.js';
import { createFront, keepInformed, watchWhatIsListenedTo } from './front.js';
import type { Gateway } from './gateway.js';
import { HostTasks } from './host-tasks.js';
import { gather } from './upstream.js';

/** Serves one host on this process's stdio, until the host hangs up or `signal` aborts. */
export async function serveOnStdio(gateway: Gateway, signal: AbortSignal): Promise<void> {
  const tasks = new HostTasks(gateway);
  const transport = new StdioServerTransport(process.stdin, process.stdout, {
    maxBufferSize: MAX_MESSAGE_BYTES,
  });

  let offered: ClientCapabilities = {};
  let greet: (server: Server) => void;
  const host = new Promise<Server>((resolve) => {
    greet = resolve;
  });

  // The servers start only now, so that they can be told what this host offers.
  const handle = serveStdio(
    async ({ era }) => {
      await gateway.start((client) => relayToHost(client, offered, host));

      const server = createFront(gateway, tasks);
      if (era === 'modern') keepInformed(server, gateway);
      server.oninitialized = () => {
        keepInformed(server, gateway);
        greet(server);
      };
      server.setNotificationHandler('notifications/roots/list_changed', () => announceRoots(gateway));
      return server;
    },
    { transport },
  );

  const { onmessage, onclose } = transport;
  transport.onmessage = (message) => {
    const method = 'method' in message && message.method;
    if (method === 'initialize' && isInitializeRequest(message)) offered = message.params.capabilities;

    onmessage?.(message);
    if (method === 'subscriptions/listen') void watchWhatIsListenedTo(message, gateway);
  };

  await new Promise<void>((resolve) => {
    if (signal.aborted) resolve();
    signal.addEventListener('abort', () => resolve());
    transport.onclose = () => {
      onclose?.();
      resolve();
    };
  });
  await tasks.end();
  await handle.close();
}

/** Lets a server ask the host for its roots, its model or its user, where the host offers that. */
function relayToHost(
  client: Client,
  { roots, sampling, elicitation }: ClientCapabilities,
  host: Promise<Server>,
) {
  client.registerCapabilities({ roots, sampling, elicitation });

  const methods = [
    roots && ('roots/list' as const),
    sampling && ('sampling/createMessage' as const),
    elicitation && ('elicitation/create' as const),
  ];
  for (const method of methods.filter((each) => each !== undefined)) {
    client.setRequestHandler(method, async ({ params }, context) =>
      (await host).request({ method, params }, tiedTo(context)),
    );
  }
}

async function announceRoots({ upstreams }: Gateway): Promise<void> {
  await gather(upstreams, 'tools', async (client) =>
    client.getProtocolEra() === 'modern' ? [] : [await client.sendRootsListChanged()],
  );
}
