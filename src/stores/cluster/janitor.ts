import { messageOf } from '../../base/errors.js';
import { isUnavailable } from '../../council/store.js';
import { compact } from '../etcd/compaction.js';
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
  readonly #faults = new Set<string>();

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

    this.#timer = setTimeout(async () => {
      await this.#round().catch((error) => this.#warnOnce(error));
      this.#schedule();
    }, ROUND_MS).unref();
  }

  /** An outage passes, and every caller hears of it. Any other fault would go unseen until etcd is full. */
  #warnOnce(error: unknown): void {
    const fault = messageOf(error);
    if (this.#isStopped || isUnavailable(error) || this.#faults.has(fault)) return;

    this.#faults.add(fault);
    process.emitWarning(fault);
  }

  async #round(): Promise<void> {
    const { etcd, owners, copier, live, postgres } = this.#cluster;
    const [oldest] = await owners.names();
    if (oldest !== owners.me) return;

    const revision = this.#seen;
    await copier.catchUp();
    this.#seen = copier.copied;

    await live.sweep(revision);
    await new Parcels(postgres.query).dropUnclaimed();
    if (!this.#compacts || revision <= this.#compacted) return;

    this.#compacted = revision;
    await compact(etcd, revision);
  }
}
