import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { execa } from 'execa';
import { onTestFinished, vi } from 'vitest';
import { checkout, formicary } from '../../../test/support/command.js';
import { temporaryFolder } from '../../../test/support/folders.js';

export function reference(name, ...args) {
  const script = join(checkout, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
  return { command: process.execPath, args: [script, ...args] };
}

export function unruly(label, era = 'legacy') {
  return {
    command: process.execPath,
    args: [join(checkout, 'src/cli/mcp/fixtures/unruly-server.js'), label, era],
  };
}

export function projectWith(mcpServers, files = {}) {
  return temporaryFolder({
    'servers.json': JSON.stringify({ mcpServers }),
    'formicary.yaml': 'trails:\n  hints:\n    withhold: 0\n',
    ...files,
  });
}

/** The built command, with a host connected. `stop` ends it as a host does, and gives all that it wrote. */
export async function startGateway(
  cwd,
  { over = 'stdio', era = 'legacy', flags = [], prepare = undefined } = {},
) {
  const args = ['mcp', 'gateway', '--config', 'servers.json', '--wait', '100', ...flags];
  const child = formicary(over === 'http' ? [...args, '--port', '0'] : args, { cwd });
  const url = over === 'http' && (await once(createInterface(child.stderr), 'line'))[0].match(/http:\S+/)[0];

  const client = new Client(
    { name: 'host', version: '1' },
    { versionNegotiation: { mode: era === 'modern' ? { pin: '2026-07-28' } : 'legacy' } },
  );
  const heard = [];
  client.fallbackNotificationHandler = async (notification) => void heard.push(notification);
  prepare?.(client);

  async function stop() {
    await client.close();
    child.stdout.resume();
    if (url) child.kill('SIGTERM');
    else child.stdin.end();
    return await child;
  }
  onTestFinished(stop);

  await client.connect(
    url
      ? new StreamableHTTPClientTransport(new URL(url))
      : new StdioServerTransport(child.stdout, child.stdin),
  );

  const call = async (name, args = {}) => (await client.callTool({ name, arguments: args })).content[0].text;
  const names = async () =>
    (await client.listTools(undefined, { cacheMode: 'refresh' })).tools.map(({ name }) => name);
  return { client, call, names, heard, stop, url, pid: child.pid };
}

export function eventually(check) {
  return vi.waitFor(check, { timeout: 60_000, interval: 20 });
}

/** A process that has died but is not yet reaped counts as gone. */
export async function isRunning(pid) {
  const { stdout } = await execa('ps', ['-o', 'stat=', '-p', String(pid)], { reject: false });
  return /^\s*[^Z\s]/.test(stdout);
}
