import {
  type Client,
  METHOD_NOT_FOUND,
  type Notification,
  type ServerCapabilities,
  type Tool,
} from '@modelcontextprotocol/client';
import { messageOf } from '../../base/errors.js';
import { type ConnectOptions, connectMcpServer, listMcpTools } from './connect.js';
import type { McpServerSettings } from './settings.js';

export interface UpstreamOptions extends Pick<ConnectOptions, 'onLog' | 'prepare'> {
  /** A change of tools is told only once `tools` holds it. */
  notify(notification: Notification): void;
  warn(message: string): void;
}

/** One server behind the gateway. If it exits it keeps its tools, and the next call starts it again. */
export class Upstream {
  readonly name: string;
  tools: Tool[] = [];
  capabilities: ServerCapabilities = {};
  instructions: string | undefined;
  /** Resolves when `tools` holds every change that the server has announced. */
  upToDate = Promise.resolve();

  readonly #settings: McpServerSettings;
  readonly #options: UpstreamOptions;
  readonly #closing = new AbortController();
  /** Each watched resource, and how to stop watching it. */
  readonly #watched = new Map<string, () => Promise<unknown>>();
  #connection: Promise<Client> | undefined;

  constructor(settings: McpServerSettings, options: UpstreamOptions) {
    this.name = settings.name;
    this.#settings = settings;
    this.#options = options;
  }

  client(): Promise<Client> {
    this.#connection ??= this.#connect().catch((error: unknown) => {
      this.#connection = undefined;
      throw error;
    });
    return this.#connection;
  }

  async watch(uri: string): Promise<void> {
    await this.#watchOn(await this.client(), uri);
  }

  async unwatch(uri: string): Promise<void> {
    const stop = this.#watched.get(uri);
    this.#watched.delete(uri);
    await stop?.();
  }

  /** A fault that must not stop the other servers. */
  report(error: unknown): void {
    if (this.#closing.signal.aborted) return;

    const message = messageOf(error);
    this.#options.warn(
      message.includes(`"${this.name}"`) ? message : `The MCP server "${this.name}": ${message}`,
    );
  }

  async close(): Promise<void> {
    this.#closing.abort();
    const client = await this.#connection?.catch(() => undefined);
    await client?.close();
  }

  async #connect(): Promise<Client> {
    const client = await connectMcpServer(this.#settings, {
      signal: this.#closing.signal,
      onLog: this.#options.onLog,
      prepare: (unconnected) => {
        unconnected.fallbackNotificationHandler = async (notification) =>
          this.#hear(unconnected, notification);
        this.#options.prepare?.(unconnected);
      },
    });

    const hangUp = () => void client.close();
    this.#closing.signal.addEventListener('abort', hangUp);
    client.onclose = () => {
      this.#closing.signal.removeEventListener('abort', hangUp);
      this.#connection = undefined;
      this.report('it has stopped, and the next call starts it again.');
    };

    this.capabilities = client.getServerCapabilities() ?? {};
    this.instructions = client.getInstructions();
    await this.#listenAgain(client).catch((error: unknown) => this.report(error));
    await this.#refreshTools(client);

    for (const kind of ['prompts', 'resources'] as const) {
      if (this.capabilities[kind]) this.#options.notify({ method: `notifications/${kind}/list_changed` });
    }
    return client;
  }

  #hear(client: Client, notification: Notification): void {
    if (notification.method === 'notifications/tools/list_changed') void this.#refreshTools(client);
    else this.#options.notify(notification);
  }

  #refreshTools(client: Client): Promise<void> {
    const refresh = async () => {
      this.tools = await listMcpTools(client, this.#settings);
      this.#options.notify({ method: 'notifications/tools/list_changed' });
    };
    this.upToDate = this.upToDate.then(refresh).catch((error: unknown) => this.report(error));
    return this.upToDate;
  }

  /** The newer protocol announces changes only when asked, and a restarted server has forgotten our watches. */
  async #listenAgain(client: Client): Promise<void> {
    const { tools, prompts, resources } = this.capabilities;
    const changes = {
      toolsListChanged: tools?.listChanged,
      promptsListChanged: prompts?.listChanged,
      resourcesListChanged: resources?.listChanged,
    };

    if (client.getProtocolEra() === 'modern' && Object.values(changes).some(Boolean))
      await client.listen(changes);
    for (const uri of this.#watched.keys()) await this.#watchOn(client, uri);
  }

  async #watchOn(client: Client, uri: string): Promise<void> {
    if (client.getProtocolEra() === 'modern') {
      const subscription = await client.listen({ resourceSubscriptions: [uri] });
      this.#watched.set(uri, () => subscription.close());
    } else {
      await client.subscribeResource({ uri });
      this.#watched.set(uri, () => client.unsubscribeResource({ uri }));
    }
  }
}

/** Asks every server that offers `capability`, in the order of the settings. One that fails adds nothing. */
export async function gather<Item>(
  upstreams: readonly Upstream[],
  capability: 'tools' | 'prompts' | 'resources' | 'logging',
  ask: (client: Client, upstream: Upstream) => Promise<Item[]>,
): Promise<Item[]> {
  const answers = upstreams
    .filter(({ capabilities }) => capabilities[capability])
    .map(async (upstream) => {
      try {
        return await ask(await upstream.client(), upstream);
      } catch (error) {
        if (Object(error).code !== METHOD_NOT_FOUND) upstream.report(error);
        return [];
      }
    });

  return (await Promise.all(answers)).flat();
}
