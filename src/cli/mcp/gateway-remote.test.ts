import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { serve } from '@hono/node-server';
import {
  McpServer,
  WebStandardStreamableHTTPServerTransport as SessionTransport,
} from '@modelcontextprotocol/server';
import { expect, onTestFinished, test } from 'vitest';
import { projectWith, startGateway } from './gateway.fixture.js';

/** It speaks only the older protocol, and so has sessions to forget. */
async function startRemote() {
  const sessions = new Map();

  async function fetch(request) {
    const authorization = request.headers.get('authorization');
    if (authorization !== 'Bearer right') return new Response(`Refused: ${authorization}`, { status: 403 });

    const id = request.headers.get('mcp-session-id');
    if (id) return sessions.get(id)?.handleRequest(request) ?? new Response(null, { status: 404 });

    const server = new McpServer({ name: 'remote', version: '1' });
    server.registerTool('greet', {}, () => ({ content: [{ type: 'text', text: 'hello' }] }));
    const transport = new SessionTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (given) => void sessions.set(given, transport),
    });
    await server.connect(transport);
    return transport.handleRequest(request);
  }

  const remote = serve({ fetch, port: 0, hostname: '127.0.0.1', overrideGlobalObjects: false });
  onTestFinished(() => void remote.close());
  await once(remote, 'listening');
  return { url: `http://127.0.0.1:${remote.address().port}`, restart: () => sessions.clear() };
}

test('a remote server gets its headers and outlives a restart, and a refusal shows no secret', async () => {
  const { url, restart } = await startRemote();
  const { call, stop } = await startGateway(
    projectWith({
      remote: { url, headers: { Authorization: 'Bearer right' } },
      refused: { url, headers: { Authorization: 'Bearer stale' } },
    }),
  );
  expect(await call('remote__greet')).toBe('hello');

  restart();
  expect(await call('remote__greet')).toBe('hello');

  const { stderr } = await stop();
  expect(stderr).toContain('"refused" is not reachable: it answered HTTP 403');
  expect(stderr).not.toContain('stale');
});
