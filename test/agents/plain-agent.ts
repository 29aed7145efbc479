import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/**
 * An A2A agent that knows nothing of councils, written against the wire format without the SDK.
 * `answer` gets each JSON-RPC request and returns its result, or an HTTP status.
 */
export async function startPlainAgent(version, answer, cardChanges = {}) {
  const requests = [];

  const server = createServer(async (incoming, response) => {
    response.setHeader('content-type', 'application/json');
    if (incoming.method === 'GET')
      return response.end(JSON.stringify({ ...cardOf(version, url), ...cardChanges }));

    const call = { ...(await json(incoming)), headers: incoming.headers };
    requests.push(call);

    const result = await answer(call);
    if (typeof result === 'number') return response.writeHead(result).end();
    response.end(JSON.stringify({ jsonrpc: '2.0', id: call.id, result }));
  });

  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url, requests };
}

function cardOf(protocolVersion, url) {
  const reach = protocolVersion.startsWith('0.')
    ? { protocolVersion, url }
    : { supportedInterfaces: [{ url, protocolBinding: 'JSONRPC', protocolVersion }] };

  return {
    name: 'plain',
    description: 'A plain agent.',
    version: '1',
    capabilities: {},
    defaultInputModes: ['text/plain'],
    defaultOutputModes: ['text/plain'],
    skills: [{ id: 'coding', name: 'Coding', description: 'Writes code.', tags: ['python'] }],
    ...reach,
  };
}
