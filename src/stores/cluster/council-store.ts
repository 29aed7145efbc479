import { type KeyObject, randomUUID } from 'node:crypto';
import type { DeliberationEvent } from '../../council/deliberation/events.js';
import type { Seal } from '../../council/evidence/seal.js';
import type { LedgerEntry } from '../../council/ledger/entries.js';
import type { Append, CouncilStore, FeedItem, ListQuery, Summary } from '../../council/store.js';
import { Queues } from '../../trails/queues.js';
import type { Expected, Head, StoredHead } from '../etcd/live-tasks.js';
import type { Archive } from '../postgres/archive.js';
import { Parcels } from '../postgres/parcels.js';
import { type Cluster, type ClusterOptions, connectCluster } from './cluster.js';
import type { Contents, Logged } from './copier.js';
import { Janitor } from './janitor.js';
import { escaped, unescaped } from './names.js';
import { patiently } from './patience.js';

/** Larger contents go to PostgreSQL, and etcd holds their name. */
const MAX_ETCD_BYTES = 16_384;
const COPY_DELAY_MS = 50;

/** Where a task stands, by its head or else by the archive, and what a swap must expect to change that. */
interface Standing extends Head {
  isRunning: boolean;
  expected: Expected;
}

export async function openClusterStore(options: ClusterOptions): Promise<ClusterCouncilStore> {
  const cluster = await connectCluster(options);

  try {
    await patiently(() => cluster.copier.catchUp());
    return new ClusterCouncilStore(cluster, options, await patiently(() => cluster.archive.feedEnd()));
  } catch (error) {
    await cluster.close();
    throw error;
  }
}

/**
 * etcd decides, and PostgreSQL remembers. An append commits with one compare-and-swap in etcd. A read first
 * has etcd's log copied into PostgreSQL, and so sees every append that was acknowledged, by any process.
 */
export class ClusterCouncilStore implements CouncilStore {
  readonly #cluster: Cluster;
  readonly #me: string;
  readonly #janitor: Janitor;
  /** One swap a task at a time, since swaps that share a transaction must not share a key. */
  readonly #turns = new Queues();
  /** The heads that this process wrote as their owner. Each saves a read, and the swap still checks it. */
  readonly #owned = new Map<string, StoredHead>();
  #position: number;
  #lastSearch = { nodes: '', goodUntil: 0 };
  #copying: NodeJS.Timeout | undefined;

  constructor(cluster: Cluster, options: ClusterOptions, position: number) {
    this.#cluster = cluster;
    this.#me = cluster.owners.me;
    this.#janitor = new Janitor(cluster, options);
    this.#position = position;
  }

  async append(append: Append): Promise<boolean> {
    const task = escaped(append.summary.id);
    const write = randomUUID();

    const isStored = await this.#turns.run(task, () => patiently(() => this.#append(task, append, write)));
    if (isStored) this.#copySoon();
    return isStored;
  }

  claim(taskId: string): Promise<boolean> {
    const task = escaped(taskId);
    return this.#turns.run(task, () => patiently(() => this.#claim(task)));
  }

  /** A search reads every head. So after one, the next waits a millisecond a task, unless a process comes or goes. */
  claimable(): Promise<string[]> {
    return this.#read(async (archive) => {
      const names = await this.#cluster.owners.names();
      const nodes = names.join(' ');
      if (nodes === this.#lastSearch.nodes && performance.now() < this.#lastSearch.goodUntil) return [];

      const running = await archive.running();
      const heads = running.length > 0 ? await this.#cluster.live.heads() : undefined;
      this.#lastSearch = { nodes, goodUntil: running.length > 100 ? performance.now() + running.length : 0 };

      const others = new Set<string | undefined>(names.filter((name) => name !== this.#me));
      return running.filter((task) => !others.has(heads?.get(task)?.owner)).map(unescaped);
    });
  }

  readSince(taskId: string, seq: number): Promise<DeliberationEvent[]> {
    return this.#read((archive) => archive.eventsSince(escaped(taskId), seq));
  }

  async changedElsewhere(): Promise<string[]> {
    const { ids, end } = await this.#read((archive) => archive.changedSince(this.#position, this.#me));
    this.#position = end;
    return ids;
  }

  list(query: ListQuery): Promise<Summary[]> {
    return this.#read((archive) => archive.list(query));
  }

  summariesOf(taskIds: readonly string[]): Promise<Summary[]> {
    return this.#read((archive) => archive.summariesOf(taskIds.map(escaped)));
  }

  feedSince(position: number, limit: number): Promise<FeedItem[]> {
    return this.#read((archive) => archive.feedSince(position, limit));
  }

  feedEnd(): Promise<number> {
    return this.#read((archive) => archive.feedEnd());
  }

  ledgerSince(seq: number, limit?: number): Promise<LedgerEntry[]> {
    return this.#read((archive) => archive.ledgerSince(seq, limit));
  }

  ledgerEnd(): Promise<number> {
    return this.#read((archive) => archive.ledgerEnd());
  }

  ledgerOf(taskIds: readonly string[]): Promise<{ seq: number; entry: LedgerEntry }[]> {
    return this.#read((archive) => archive.ledgerOf(taskIds));
  }

  ledgerSnapshot(): Promise<string | undefined> {
    return this.#read((archive) => archive.ledgerSnapshot());
  }

  saveLedgerSnapshot(snapshot: string): Promise<void> {
    return this.#cluster.archive.saveLedgerSnapshot(snapshot);
  }

  sealsSince(index: number, limit: number): Promise<Seal[]> {
    return this.#read((archive) => archive.sealsSince(index, limit));
  }

  latestSeal(taskId: string): Promise<Seal | undefined> {
    return this.#read((archive) => archive.latestSeal(escaped(taskId)));
  }

  sealsOf(taskId: string): Promise<Seal[]> {
    return this.#read((archive) => archive.sealsOf(escaped(taskId)));
  }

  signingKey(): KeyObject {
    return this.#cluster.key;
  }

  async close(): Promise<void> {
    this.#janitor.stop();
    if (this.#copying) await this.#copyNow();

    await this.#cluster.owners.leave();
    await this.#cluster.close();
  }

  async #append(task: string, append: Append, write: string): Promise<boolean> {
    const { summary, expectedSeq, events, asOwner } = append;
    const seq = expectedSeq + events.length;

    for (;;) {
      const standing = this.#takeRemembered(task, expectedSeq) ?? (await this.#lookUp(task));
      if (standing.write === write) return true;
      if (standing.seq !== expectedSeq || (asOwner && standing.owner !== this.#me)) return false;

      const owner = summary.status === 'running' ? (standing.owner ?? this.#me) : undefined;
      if (await this.#swap(task, standing, { seq, owner, write }, await this.#pack(append, write)))
        return true;
    }
  }

  async #claim(task: string): Promise<boolean> {
    for (;;) {
      const standing = await this.#lookUp(task);
      const { seq, owner, write, isRunning } = standing;
      if (owner === this.#me) return true;

      this.#owned.delete(task);
      if (!isRunning || (owner && (await this.#cluster.owners.isAlive(owner)))) return false;
      if (await this.#swap(task, standing, { seq, owner: this.#me, write })) return true;
    }
  }

  async #swap(
    task: string,
    { expected }: Standing,
    head: Head,
    entry?: { value: string; alone: boolean },
  ): Promise<boolean> {
    if (head.owner === this.#me) {
      await this.#cluster.owners.join();
      this.#janitor.start();
    }

    const stored = await this.#cluster.live.swap(task, expected, head, entry);
    if (stored?.owner === this.#me) this.#owned.set(task, stored);

    // This throws if the two stores do not belong together, where trying again would never end.
    if (!stored) await this.#cluster.copier.catchUp();
    return stored !== undefined;
  }

  #takeRemembered(task: string, seq: number): Standing | undefined {
    const head = this.#owned.get(task);
    this.#owned.delete(task);
    return head?.seq === seq ? standingBy(head) : undefined;
  }

  async #lookUp(task: string): Promise<Standing> {
    const head = await this.#cluster.live.head(task);
    if (head) return standingBy(head);

    const { seq, isRunning, copied } = await this.#cluster.archive.task(task);
    return { seq, isRunning, expected: { copied } };
  }

  async #pack(append: Append, write: string): Promise<{ value: string; alone: boolean }> {
    const { summary, expectedSeq, events, archive } = append;
    const contents: Contents = { events, lessons: archive?.entries };
    const logged: Logged = { summary, seq: expectedSeq + events.length, writer: this.#me, contents };

    const value = JSON.stringify(logged);
    const bytes = Buffer.byteLength(value);
    if (bytes <= MAX_ETCD_BYTES) return { value, alone: false };

    await new Parcels(this.#cluster.postgres.query).put(write, JSON.stringify(contents));
    return { value: JSON.stringify({ ...logged, contents: { parcel: write, bytes } }), alone: true };
  }

  #read<Result>(read: (archive: Archive) => Promise<Result>): Promise<Result> {
    return patiently(async () => {
      await this.#cluster.copier.catchUp();
      return read(this.#cluster.archive);
    });
  }

  #copySoon(): void {
    this.#copying ??= setTimeout(() => this.#copyNow(), COPY_DELAY_MS);
  }

  /** If this fails, the log is safe in etcd, and the next read or round of the janitor copies it. */
  async #copyNow(): Promise<void> {
    clearTimeout(this.#copying);
    this.#copying = undefined;
    await this.#cluster.copier.catchUp().catch(() => undefined);
  }
}

function standingBy({ revision, ...head }: StoredHead): Standing {
  return { ...head, isRunning: head.owner !== undefined, expected: { revision } };
}
