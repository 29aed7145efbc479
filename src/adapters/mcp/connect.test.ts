import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkout } from '../../../test/support/command.js';
import { connectMcpServer, listMcpTools } from './connect.js';

function started(command, ...args) {
  return {
    name: 'local',
    address: { kind: 'command', command, args, env: {}, cwd: checkout },
    exceptTools: [],
  };
}

test('a server lists the tools that its settings allow', async () => {
  const memory = join(checkout, 'node_modules/@modelcontextprotocol/server-memory/dist/index.js');
  const server = { ...started(process.execPath, memory), onlyTools: ['read_graph'] };
  const client = await connectMcpServer(server);

  expect(await listMcpTools(client, server)).toMatchObject([{ name: 'read_graph' }]);
  await client.close();
});

test.each([
  [started('no-such-program'), /"local" is not reachable: no-such-program could not be started/],
  [started('sh', '-c', 'echo no key >&2; exit 3'), /exited with code 3, saying "no key"/],
])('a server that cannot start is named, with the cause', async (server, message) => {
  await expect(connectMcpServer(server)).rejects.toThrow(message);
});

test('a silent server is given up on', async () => {
  await expect(connectMcpServer(started('sleep', '600'), { timeoutMs: 50 })).rejects.toThrow(/timed out/);
});
