import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, Notification, Prompt, Tool } from '@modelcontextprotocol/client';
import { messageOf } from '../../base/errors.js';
import type { Capability, Trails } from '../../trails/trails.js';
import { exposedName } from './names.js';
import { Resources } from './resources.js';
import type { McpServerSettings } from './settings.js';
import { gather, Upstream } from './upstream.js';

export interface GatewayOptions {
  servers: readonly McpServerSettings[];
  trails: Trails;
  /** List only the gateway's own tools, through which the others are found and called. */
  searchOnly: boolean;
  /** How long slow servers may delay the first answer. One that comes later is announced as a change. */
  waitMs: number;
  warn(message: string): void;
  /** Gets the servers' own logs, and the names of calls. Never an argument or a result. */
  debug?: ((message: string) => void) | undefined;
}

/** A tool or prompt as its own server knows it. */
export interface Route<Item> {
  upstream: Upstream;
  item: Item;
}

/** The servers of one settings file, seen as one. All connected hosts share it. */
export class Gateway {
  readonly options: GatewayOptions;
  readonly upstreams: readonly Upstream[];
  readonly resources: Resources;

  readonly #listeners = new Set<(notification: Notification) => void>();
  #tools = new Map<string, Route<Tool>>();
  #prompts = new Map<string, Route<Prompt>>();
  #registered = Promise.resolve();
  #started: Promise<unknown> | undefined;
  #prepare: ((client: Client) => void) | undefined;
  #lastWarning = '';

  constructor(options: GatewayOptions) {
    const { servers, warn, debug } = options;

    this.options = options;
    this.upstreams = servers.map(
      (server) =>
        new Upstream(server, {
          warn,
          onLog: debug && ((line) => debug(`${server.name}: ${line}`)),
          prepare: (client) => this.#prepare?.(client),
          notify: (notification) => this.#announce(notification),
        }),
    );
    this.resources = new Resources(this.upstreams);
  }

  /** Starts the servers, once. `prepare` sees each client before it connects. */
  async start(prepare?: (client: Client) => void): Promise<void> {
    this.#prepare ??= prepare;
    this.#started ??= Promise.race([
      Promise.all(this.upstreams.map((each) => each.client().catch((error: unknown) => each.report(error)))),
      sleep(this.options.waitMs, undefined, { ref: false }),
    ]);
    await this.#started;
  }

  /** Returns the way to stop listening. */
  listen(listener: (notification: Notification) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** By exposed name, with every announced change in it, and known to trails. */
  async tools(): Promise<ReadonlyMap<string, Route<Tool>>> {
    const upToDate = Promise.all(this.upstreams.map((upstream) => upstream.upToDate));
    await Promise.race([upToDate, sleep(this.options.waitMs, undefined, { ref: false })]);
    await this.#registered;
    return this.#tools;
  }

  async findTool(name: string): Promise<Route<Tool> | undefined> {
    return this.#tools.get(name) ?? (await this.tools()).get(name);
  }

  async prompts(): Promise<ReadonlyMap<string, Route<Prompt>>> {
    const routes = await gather(this.upstreams, 'prompts', async (client, upstream) => {
      const { prompts } = await client.listPrompts(undefined, { cacheMode: 'refresh' });
      return prompts.map((item) => ({ upstream, item }));
    });

    this.#prompts = byExposedName(routes);
    return this.#prompts;
  }

  async findPrompt(name: string): Promise<Route<Prompt> | undefined> {
    return this.#prompts.get(name) ?? (await this.prompts()).get(name);
  }

  /** A fault in trails costs a warning, never a call. */
  async learn<Result>(step: (trails: Trails) => Promise<Result>): Promise<Result | undefined> {
    try {
      return await step(this.options.trails);
    } catch (error) {
      const warning = `Trails failed, and calls go on without them: ${messageOf(error)}`;
      if (warning !== this.#lastWarning) this.options.warn(warning);
      this.#lastWarning = warning;
      return undefined;
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.upstreams.map((upstream) => upstream.close()));
    await this.#registered;
  }

  #announce(notification: Notification): void {
    if (notification.method === 'notifications/tools/list_changed') {
      this.#indexTools();
      if (this.options.searchOnly) return;
    }
    for (const listener of this.#listeners) listener(notification);
  }

  #indexTools(): void {
    const routes = this.upstreams.flatMap((upstream) => upstream.tools.map((item) => ({ upstream, item })));
    // The gateway does not run MCP's background tasks, so a tool that needs one could only fail.
    const tools = byExposedName(routes.filter(({ item }) => item.execution?.taskSupport !== 'required'));
    const dropped = [...this.#tools.keys()].filter((name) => !tools.has(name));

    this.#tools = tools;
    this.#registered = this.#registered.then(() =>
      this.learn(async (trails) => {
        await trails.register([...tools].map(([name, { item }]) => asCapability(name, item)));
        await trails.retire(dropped);
      }),
    );
  }
}

function byExposedName<Item extends { name: string }>(
  routes: readonly Route<Item>[],
): Map<string, Route<Item>> {
  return new Map(routes.map((route) => [exposedName(route.upstream.name, route.item.name), route]));
}

function asCapability(id: string, { description, inputSchema, annotations }: Tool): Capability {
  const destructive = annotations?.readOnlyHint ? false : annotations?.destructiveHint || undefined;
  return { id, kind: 'mcp', description, inputSchema, destructive };
}
