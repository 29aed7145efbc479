import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const SERVER = fileURLToPath(import.meta.resolve('@modelcontextprotocol/server-filesystem/dist/index.js'));
const TOOLS = ['list_directory', 'read_text_file'];

/** Starts the reference MCP file server on `folder`. The agents read through it, and in no other way. */
export async function openFiles(folder) {
  const client = new Client({ name: 'dependency-audit', version: '1.0.0' });
  const args = [SERVER, folder, ...linkedModules(folder)];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, stderr: 'ignore' }));

  return {
    reader: (signal) => reader(client, folder, signal),
    close: () => client.close(),

    async listTools() {
      const { tools } = await client.listTools();
      return tools
        .filter(({ name }) => TOOLS.includes(name))
        .map(({ name, description, inputSchema }) => ({ id: name, kind: 'mcp', description, inputSchema }));
    },
  };
}

/** The reads of one turn. What cannot be read comes back empty. */
function reader(client, folder, signal) {
  const used = new Map();

  async function call(name, path) {
    signal.throwIfAborted();
    const { isError, content } = await client.callTool({ name, arguments: { path: join(folder, path) } });

    used.set(name, used.get(name) || !isError);
    return isError ? '' : content[0].text;
  }

  return {
    text: (path) => call('read_text_file', path),

    async json(path) {
      const text = await call('read_text_file', path);
      try {
        return JSON.parse(text.trim()) ?? undefined;
      } catch {
        return undefined;
      }
    },

    async list(path) {
      const lines = (await call('list_directory', path)).matchAll(/^\[(DIR|FILE)\] (.+)$/gm);
      return [...lines].map(([, kind, name]) => ({ name, isFolder: kind === 'DIR' }));
    },

    /** The route for trails: each tool once, however many packages it was used on. */
    calls: () => [...used].map(([capability, ok]) => ({ capability, ok, args: { path: folder } })),
  };
}

/** The server follows no link out of its folders, and node_modules is sometimes one. */
function linkedModules(folder) {
  try {
    return [realpathSync(join(folder, 'node_modules'))];
  } catch {
    return [];
  }
}
