import {
  Client,
  ProtocolError,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Tool,
  type Transport,
} from '@modelcontextprotocol/client';
import manifest from '../../../package.json' with { type: 'json' };
import { FormicaryError, messageOf } from '../../base/errors.js';
import { ProcessGroupTransport } from '../../system/mcp-transport.js';
import type { StartOptions } from '../../system/process-group.js';
import { allowsTool, type McpServerSettings } from './settings.js';

export const IDENTITY = { name: 'formicary', version: manifest.version };

/** Long enough for `npx` to fetch a server the first time. */
const START_TIMEOUT_MS = 60_000;
const MAX_PAGES = 10_000;

export interface ConnectOptions {
  signal?: AbortSignal;
  timeoutMs?: number;
  /** Gets each line that a server writes to its standard error, which is otherwise dropped. */
  onLog?: (line: string) => void;
  /** How to start a server that is a program, in place of its entry's folder and our whole environment. */
  start?: StartOptions;
  /** Registers capabilities and handlers, before the server can use them. */
  prepare?: (client: Client) => void;
}

interface Attempt {
  mode: 'legacy' | 'auto';
  open(): Transport;
}

/**
 * Starts or reaches one server, of either protocol generation. Closing the client ends every process that
 * the server started. Throws `mcp_unreachable`, with nothing left running.
 */
export async function connectMcpServer(
  server: McpServerSettings,
  options: ConnectOptions = {},
): Promise<Client> {
  const [usual, fallback] = attemptsFor(server, options);

  try {
    return await connect(usual, options).catch((error: unknown) => {
      if (!wantsAnotherProtocol(error)) throw error;
      return connect(fallback, options).catch(() => Promise.reject(error));
    });
  } catch (error) {
    const cause = `The MCP server "${server.name}" is not reachable: ${reasonFor(error)}.`;
    throw new FormicaryError('mcp_unreachable', cause, 'Check its entry in the settings.', {
      server: server.name,
    });
  }
}

/** Every page of a connected server's tools, less those that its settings rule out. */
export async function listMcpTools(client: Client, server: McpServerSettings): Promise<Tool[]> {
  if (!client.getServerCapabilities()?.tools) return [];

  const { tools } = await client.listTools(undefined, { cacheMode: 'refresh' });
  return tools.filter(({ name }) => allowsTool(server, name));
}

function attemptsFor({ address }: McpServerSettings, { onLog, start }: ConnectOptions): [Attempt, Attempt] {
  if (address.kind === 'command') {
    const { command, args, cwd, env } = address;

    // Some older servers exit or go silent on the newer opening, while a newer one refuses the older politely.
    const open = () =>
      new ProcessGroupTransport([command, ...args], {
        cwd,
        env: { ...process.env, ...env },
        ...start,
        onLog,
      });
    return [
      { mode: 'legacy', open },
      { mode: 'auto', open },
    ];
  }

  const init = { requestInit: { headers: address.headers } };
  const http: Attempt = {
    mode: 'auto',
    open: () => new StreamableHTTPClientTransport(new URL(address.url), init),
  };
  const sse: Attempt = { mode: 'legacy', open: () => new SSEClientTransport(new URL(address.url), init) };
  return address.kind === 'sse' ? [sse, http] : [http, sse];
}

async function connect({ mode, open }: Attempt, options: ConnectOptions): Promise<Client> {
  const { signal, timeoutMs = START_TIMEOUT_MS, prepare } = options;
  signal?.throwIfAborted();

  const client = new Client(IDENTITY, { versionNegotiation: { mode }, listMaxPages: MAX_PAGES });
  prepare?.(client);

  const transport = open();
  const giveUp = () => void transport.close();
  signal?.addEventListener('abort', giveUp);

  try {
    await client.connect(transport, { signal, timeout: timeoutMs });
    return client;
  } catch (error) {
    await transport.close();
    const failure = transport instanceof ProcessGroupTransport && (await transport.failure());
    throw failure && !wantsAnotherProtocol(error) ? new Error(failure) : error;
  } finally {
    signal?.removeEventListener('abort', giveUp);
  }
}

function wantsAnotherProtocol(error: unknown): boolean {
  return (
    error instanceof ProtocolError ||
    (error instanceof SdkHttpError && [400, 404, 405].includes(error.status))
  );
}

function reasonFor(error: unknown): string {
  // The body of an HTTP error may repeat the headers that were sent.
  if (error instanceof SdkHttpError) return `it answered HTTP ${error.status}`;
  return messageOf(error).replace(/\.$/, '');
}
