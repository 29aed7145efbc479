import { Parcels } from '../postgres/parcels.js';
import type { Cluster } from './cluster.js';

const ROUND_MS = 5000;

/** Keeps etcd small. Every process that owns tasks has one, and that of the oldest lease does the work. */
export class Janitor {
  readonly #cluster: Cluster;
  readonly #compacts: boolean;
  #timer: NodeJS.Timeout | undefined;
  #isStopped = false;
  /** A round clears only what the one before it saw, so that it does not race with tasks being opened. */
  #seen = 0;
  #compacted = 0;

  constructor(cluster: Cluster, { compact }: { compact: boolean }) {
    this.#cluster = cluster;
    this.#compacts = compact;
  }

  start(): void {
    if (!this.#timer) this.#schedule();
  }

  stop(): void {
    this.#isStopped = true;
    clearTimeout(this.#timer);
  }

  /** What one round fails to do, the next does. */
  #schedule(): void {
    if (this.#isStopped) return;

    const again = () => this.#schedule();
    this.#timer = setTimeout(() => this.#round().then(again, again), ROUND_MS).unref();
  }

  async #round(): Promise<void> {
    const { owners, copier, live, postgres } = this.#cluster;
    const [oldest] = await owners.names();
    if (oldest !== owners.me) return;

    const revision = this.#seen;
    await copier.catchUp();
    this.#seen = copier.copied;

    await live.sweep(revision);
    await new Parcels(postgres.query).dropUnclaimed();
    if (this.#compacts && revision > this.#compacted) await this.#compact(revision);
  }

  /** Nothing here reads an old revision. */
  async #compact(revision: number): Promise<void> {
    this.#compacted = revision;
    await this.#cluster.etcd.call((client) => client.kv.compact({ revision }));
  }
}
