import type { StartOptions } from '../../system/process-group.js';
import type { ToolServerSettings } from '../settings.js';
import type { OpenServer, UsableTool } from './mcp-server.js';

/** A model agent's MCP servers. Each starts when it is first needed, and again if it has died. */
export function toolbox(servers: Record<string, ToolServerSettings>, start: () => StartOptions) {
  const closing = new AbortController();
  const opened = new Map<string, Promise<OpenServer>>();

  async function open(name: string, settings: ToolServerSettings): Promise<OpenServer> {
    const { openServer } = await import('./mcp-server.js');
    return openServer(name, settings, { start: start(), signal: closing.signal });
  }

  function serverFor([name, settings]: [string, ToolServerSettings]): Promise<OpenServer> {
    const again = () => open(name, settings);
    const server =
      opened.get(name)?.then((earlier) => (earlier.isOpen() ? earlier : again()), again) ?? again();

    opened.set(name, server);
    return server;
  }

  return {
    async tools(): Promise<UsableTool[]> {
      const all = await Promise.all(Object.entries(servers).map(serverFor));
      return all.flatMap((server) => server.tools);
    },

    async close(): Promise<void> {
      closing.abort();
      await Promise.allSettled([...opened.values()].map(async (server) => (await server).close()));
    },
  };
}
