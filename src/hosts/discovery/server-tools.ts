import { connectMcpServer, listMcpTools } from '../../adapters/mcp/connect.js';
import type { McpServerSettings } from '../../adapters/mcp/settings.js';
import type { Capability } from '../../trails/trails.js';
import { mcpToolId } from '../capabilities.js';

/** Starts or reaches a server, lists its tools under the ids that hooks report, and stops it. */
export async function toolsOf(server: McpServerSettings): Promise<Capability[]> {
  const client = await connectMcpServer(server);

  try {
    return (await listMcpTools(client, server)).map(({ name, description, inputSchema, annotations }) => ({
      id: mcpToolId(server.name, name),
      kind: 'mcp',
      description,
      inputSchema,
      // Servers mark any tool that overwrites as destructive, so only their word for safety is taken.
      destructive: annotations?.readOnlyHint ? false : undefined,
    }));
  } finally {
    await client.close();
  }
}
