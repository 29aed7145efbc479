import { compareText } from '../base/collections.js';
import { redact } from '../base/redaction.js';
import { abridged, termsOf } from '../base/similarity.js';
import type { PlacedPin } from './advice/pins.js';
import { Catalogue, summaryOf } from './catalogue.js';
import type { Vectors } from './embedder.js';
import { type CatalogueFact, streams } from './facts.js';
import { Fold } from './fold.js';
import type { Pin, RegisteredCapability } from './inputs.js';
import { Descriptions, type Topic } from './learning/descriptions.js';
import type { Knowledge } from './learning/experience.js';
import type { OpenTask } from './lifecycle/open-task.js';
import type { Queues } from './queues.js';
import type { Settings } from './settings.js';
import type { Entry, TrailStore } from './store.js';

/** Secrets are looked for in this much of a text, which is more than is ever kept of it. */
const MAX_SCANNED = 30_000;

/** What every scope works with. */
export interface Surroundings {
  store: TrailStore;
  settings: Settings;
  vectors: Vectors | undefined;
  queues: Queues;
  /** The catalogue that all scopes have. */
  common: Catalogue;
  now(): number;
  newId(): string;
  warn(message: string): void;
}

/** A task's text as it may be kept and embedded. */
export function cleaned(text: string): string {
  return abridged(redact(abridged(text, MAX_SCANNED)));
}

/** One tenant's view of the log. Each method catches up with other processes first. */
export class Scope {
  readonly name: string | undefined;
  readonly around: Surroundings;
  /** When idle tasks and old entries were last looked for. */
  readonly sweptAt = { idle: -Infinity, expired: -Infinity };
  /** Earlier runs have expired, and are left out until they are erased. */
  runsSince = -Infinity;
  /** By stream: each open task as it was last read. */
  readonly buffers = new Map<string, OpenTask>();

  /** The start of the latest suspension of hints that this process has reported. */
  reportedSuspension: number | undefined;

  readonly #own: Catalogue;
  readonly #fold: Fold;
  #indexed: { version: string; descriptions: Descriptions } | undefined;

  constructor(name: string | undefined, around: Surroundings) {
    this.name = name;
    this.around = around;
    this.#own = name === undefined ? around.common : new Catalogue();
    this.#fold = new Fold(name, around);
  }

  /** The catalogue that `register` writes to in this scope. */
  async ownCatalogue(): Promise<Catalogue> {
    await this.#catchUp(this.around.common, undefined);
    if (this.name !== undefined) await this.#catchUp(this.#own, this.name);
    return this.#own;
  }

  async capabilities(): Promise<ReadonlyMap<string, RegisteredCapability>> {
    const own = await this.ownCatalogue();
    const { common } = this.around;
    return own === common ? own.registered : new Map([...common.registered, ...own.registered]);
  }

  async everRegistered(): Promise<string[]> {
    return [...(await this.ownCatalogue()).everRegistered, ...this.around.common.everRegistered];
  }

  /** Lends what is known to `use`. No run is folded until it returns. */
  withKnowledge<Result>(use: (knowledge: Knowledge) => Result): Promise<Result> {
    return this.around.queues.run(streams.runs(this.name), async () => {
      return use(await this.#fold.catchUp(await this.#descriptions(), this.runsSince));
    });
  }

  /**
   * Folds now, so that the next hint need not, and gives the last entry folded. A fault is left for that hint to
   * report: a verdict or an erasure must not fail for the sake of a cache.
   */
  settle({ save = false } = {}): Promise<number> {
    const settling = this.around.queues.run(streams.runs(this.name), async () => {
      await this.#fold.catchUp(await this.#descriptions(), this.runsSince);
      if (save) await this.#fold.save();
      return this.#fold.seq;
    });
    return settling.catch(() => 0);
  }

  async pins(): Promise<Pin[]> {
    const entries = await this.around.store.read({ stream: streams.pins(this.name) });
    return entries.flatMap(({ fact }) => (fact.type === 'pinned' ? [fact.pin] : []));
  }

  async placedPins(): Promise<PlacedPin[]> {
    const pins = await this.pins();
    const vectors = await this.around.vectors?.ofDescriptions(pins.map(({ whenToUse }) => whenToUse));
    return pins.map((pin, index) => ({
      pin,
      topic: { terms: termsOf(pin.whenToUse), vector: vectors?.[index] },
    }));
  }

  async isPaused(): Promise<boolean> {
    return (await this.around.store.read({ stream: streams.pause })).length > 0;
  }

  /** `text` must be `cleaned`. */
  async topicOf(text: string): Promise<Topic> {
    return { terms: termsOf(text), vector: await this.around.vectors?.ofText(text) };
  }

  /** What is kept of a task's `cleaned` text beside its run: the text if the settings allow, and its vector. */
  async textEntries(text: string, about: Pick<Entry, 'task' | 'user' | 'at'>): Promise<Entry[]> {
    const { settings, vectors } = this.around;
    const entries: Entry[] = vectors ? [await vectors.entryFor(this.name, text, about)] : [];

    if (settings.privacy.storeText) {
      entries.push({
        ...about,
        stream: streams.texts(this.name),
        key: about.task,
        fact: { type: 'text', text },
      });
    }
    return entries;
  }

  async #catchUp(catalogue: Catalogue, scope: string | undefined): Promise<void> {
    const entries = await this.around.store.read({
      stream: streams.catalogue(scope),
      afterSeq: catalogue.seq,
    });

    for (const { seq, fact } of entries.filter((entry) => entry.seq > catalogue.seq)) {
      catalogue.apply(fact as CatalogueFact);
      catalogue.seq = seq;
    }
  }

  async #descriptions(): Promise<Descriptions> {
    const { common, vectors } = this.around;
    const own = await this.ownCatalogue();
    const version = `${common.seq} ${own.seq}`;
    if (this.#indexed?.version === version) return this.#indexed.descriptions;

    // Sorted, so that ties fall the same way whatever the order of registration.
    const sorted = [...(await this.capabilities()).values()].sort((a, b) => compareText(a.id, b.id));
    const capabilities = sorted.map((capability) => {
      const enrichment = own.enrichmentOf(capability) ?? common.enrichmentOf(capability);
      return enrichment
        ? { ...capability, description: `${enrichment} ${capability.description}` }
        : capability;
    });
    const descriptions = new Descriptions(
      capabilities,
      await vectors?.ofDescriptions(capabilities.map(summaryOf)),
    );

    this.#indexed = { version, descriptions };
    return descriptions;
  }
}
