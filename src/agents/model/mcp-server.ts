import type { CallToolResult } from '@modelcontextprotocol/client';
import { connectMcpServer, listMcpTools } from '../../adapters/mcp/connect.js';
import { exposedName } from '../../adapters/mcp/names.js';
import type { McpServerSettings } from '../../adapters/mcp/settings.js';
import { messageOf, suggest } from '../../base/errors.js';
import type { Tool } from '../../council/agent.js';
import type { StartOptions } from '../../system/process-group.js';
import { secretIn, setupFault } from '../faults.js';
import type { ToolServerSettings } from '../settings.js';

/** The attempt's deadline limits a call, so the SDK's own minute must not. */
const CALL_MS = 24 * 3_600_000;
const MAX_RESULT_CHARACTERS = 100_000;

export interface UsableTool extends Tool {
  isReadOnly: boolean;
  call(args: Record<string, unknown>, signal: AbortSignal): Promise<{ ok: boolean; text: string }>;
}

export interface OpenServer {
  tools: UsableTool[];
  isOpen(): boolean;
  close(): Promise<void>;
}

/** Tools have the names that the gateway gives them, so both lay the same trails. */
export async function openServer(
  name: string,
  settings: ToolServerSettings,
  { start, signal }: { start: StartOptions; signal: AbortSignal },
): Promise<OpenServer> {
  const server: McpServerSettings = { name, address: addressOf(settings, start.cwd ?? '.'), exceptTools: [] };
  const client = await connectMcpServer(server, { start, signal }).catch((error: unknown) => {
    throw setupFault(messageOf(error));
  });

  try {
    const offered = await listMcpTools(client, server);
    const names = offered.map((tool) => tool.name);
    const stranger = settings.tools?.find((wanted) => !names.includes(wanted));
    if (stranger) throw new Error(`it has no tool "${stranger}". ${suggest(stranger, names)}`);

    const tools = offered
      .filter((tool) => settings.tools?.includes(tool.name) ?? true)
      .map<UsableTool>((tool) => ({
        id: exposedName(name, tool.name),
        kind: 'mcp',
        description: tool.description ?? '',
        inputSchema: tool.inputSchema,
        isReadOnly: tool.annotations?.readOnlyHint === true,
        call: async (args, signal) =>
          readResult(
            await client.callTool({ name: tool.name, arguments: args }, { signal, timeout: CALL_MS }),
          ),
      }));
    return { tools, isOpen: () => client.transport !== undefined, close: () => client.close() };
  } catch (error) {
    await client.close();
    throw setupFault(`The MCP server "${name}" cannot be used: ${messageOf(error)}`);
  }
}

function addressOf(
  { command = '', args = [], url, tokenEnv }: ToolServerSettings,
  root: string,
): McpServerSettings['address'] {
  if (!url) return { kind: 'command', command, args, env: {}, cwd: root };
  return { kind: 'http', url, headers: tokenEnv ? { authorization: `Bearer ${secretIn(tokenEnv)}` } : {} };
}

function readResult({ content, structuredContent, isError }: CallToolResult) {
  const texts = content.map((block) => {
    if (block.type === 'text') return block.text;
    if (block.type === 'resource_link') return block.uri;
    return block.type === 'resource' && 'text' in block.resource
      ? block.resource.text
      : `[${block.type} left out]`;
  });
  const text = texts.join('\n') || JSON.stringify(structuredContent ?? null);
  const rest = text.length - MAX_RESULT_CHARACTERS;

  return {
    ok: !isError,
    text: rest > 0 ? `${text.slice(0, -rest)}\n[${rest} more characters left out]` : text,
  };
}
