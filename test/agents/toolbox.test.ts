import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { toolbox } from '../../src/agents/model/toolbox.js';
import { isRunning, node } from './processes.js';

const { signal } = new AbortController();

/** A whole MCP server with one tool. It is also run as source, so it uses nothing from outside. */
function respond({ id, method, params }, text) {
  const result = {
    initialize: {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: 'tiny', version: '1' },
    },
    'tools/list': { tools: [{ name: 'tell', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [{ type: 'text', text }] },
  }[method];
  const error = result ? undefined : { code: -32601, message: 'No such method' };

  return id === undefined ? '' : JSON.stringify({ jsonrpc: '2.0', id, result, error });
}

function open(settings) {
  const servers = toolbox({ tiny: settings }, () => ({}));
  onTestFinished(servers.close);
  return { ...servers, tell: async () => (await (await servers.tools())[0].call({}, signal)).text };
}

function telling(expression) {
  const [command, ...args] = node(`
    require('node:readline').createInterface(process.stdin).on('line', (line) => {
      const answer = (${respond})(JSON.parse(line), String(${expression}));
      if (answer) console.log(answer);
    });
  `);
  return { command, args };
}

test('a server is started once, again after it dies, and is gone after close', async () => {
  const { tell, close } = open(telling('process.pid'));

  const [first, same] = await Promise.all([tell(), tell()]);
  expect(same).toBe(first);

  process.kill(Number(first), 'SIGKILL');
  const second = await vi.waitFor(tell, 30_000);
  expect(second).not.toBe(first);

  await close();
  expect(isRunning(second)).toBe(false);
});

test('a long result is cut, and says so', async () => {
  const { tell } = open(telling('"x".repeat(100_007)'));

  expect(await tell()).toBe(`${'x'.repeat(100_000)}\n[7 more characters left out]`);
});

test('a server at an address gets its token', async () => {
  vi.stubEnv('TINY_TOKEN', 'secret');
  onTestFinished(() => vi.unstubAllEnvs());

  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end();

    const answer = respond(await json(request), request.headers.authorization);
    response.writeHead(answer ? 200 : 202, { 'content-type': 'application/json' }).end(answer);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());

  const { tell } = open({ url: `http://127.0.0.1:${server.address().port}`, tokenEnv: 'TINY_TOKEN' });

  expect(await tell()).toBe('Bearer secret');
});
