import {
  type Resource,
  ResourceNotFoundError,
  type ResourceTemplateType,
  UriTemplate,
} from '@modelcontextprotocol/server';
import { gather, type Upstream } from './upstream.js';

const FRESH = { cacheMode: 'refresh' } as const;

/**
 * The resources of all servers. A URI passes unchanged, so that a link in a tool's result can be read.
 * Where two servers claim one, it belongs to the first in the settings.
 */
export class Resources {
  readonly #upstreams: readonly Upstream[];
  readonly #watches = new Map<string, { watchers: Set<object>; owner: Promise<Upstream> }>();
  #owners = new Map<string, Upstream>();
  #templateOwners = new Map<string, Upstream>();

  constructor(upstreams: readonly Upstream[]) {
    this.#upstreams = upstreams;
  }

  async list(): Promise<Resource[]> {
    const claims = await gather(this.#upstreams, 'resources', async (client, upstream) => {
      const { resources } = await client.listResources(undefined, FRESH);
      return resources.map((item) => ({ key: item.uri, item, upstream }));
    });

    const { items, owners } = firstClaims(claims);
    this.#owners = owners;
    return items;
  }

  async listTemplates(): Promise<ResourceTemplateType[]> {
    const claims = await gather(this.#upstreams, 'resources', async (client, upstream) => {
      const { resourceTemplates } = await client.listResourceTemplates(undefined, FRESH);
      return resourceTemplates.map((item) => ({ key: item.uriTemplate, item, upstream }));
    });

    const { items, owners } = firstClaims(claims);
    this.#templateOwners = owners;
    return items;
  }

  /** Asks the owner of a URI or template. One that nobody lists is put to each server until one answers. */
  async ask<Answer>(uri: string, question: (upstream: Upstream) => Promise<Answer>): Promise<Answer> {
    if (!this.#ownerOf(uri)) await Promise.all([this.list(), this.listTemplates()]);

    const owner = this.#ownerOf(uri);
    if (owner) return question(owner);

    for (const upstream of this.#upstreams.filter(({ capabilities }) => capabilities.resources)) {
      const answer = await question(upstream).catch(() => undefined);
      if (answer) return answer;
    }
    throw new ResourceNotFoundError(uri);
  }

  /** The server is asked once, however many watch. */
  async watch(uri: string, watcher: object): Promise<void> {
    const watch = this.#watches.get(uri) ?? {
      watchers: new Set(),
      owner: this.ask(uri, (upstream) => upstream.watch(uri).then(() => upstream)),
    };
    this.#watches.set(uri, watch);
    watch.watchers.add(watcher);

    await watch.owner.catch((error: unknown) => {
      this.#watches.delete(uri);
      throw error;
    });
  }

  async unwatch(uri: string, watcher: object): Promise<void> {
    const watch = this.#watches.get(uri);
    if (!watch?.watchers.delete(watcher) || watch.watchers.size > 0) return;

    this.#watches.delete(uri);
    // A server that has gone is no longer watching either.
    await watch.owner.then((owner) => owner.unwatch(uri)).catch(() => {});
  }

  watchedBy(watcher: object): string[] {
    return [...this.#watches].filter(([, { watchers }]) => watchers.has(watcher)).map(([uri]) => uri);
  }

  #ownerOf(uri: string): Upstream | undefined {
    return (
      this.#owners.get(uri) ??
      this.#templateOwners.get(uri) ??
      [...this.#templateOwners].find(([template]) => matches(template, uri))?.[1]
    );
  }
}

function firstClaims<Item>(claims: readonly { key: string; item: Item; upstream: Upstream }[]) {
  const owners = new Map<string, Upstream>();
  const items: Item[] = [];

  for (const { key, item, upstream } of claims) {
    if (owners.has(key)) continue;
    owners.set(key, upstream);
    items.push(item);
  }
  return { items, owners };
}

/** One server's malformed template must not hide another's resources. */
function matches(template: string, uri: string): boolean {
  try {
    return new UriTemplate(template).match(uri) !== null;
  } catch {
    return false;
  }
}
