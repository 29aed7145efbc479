import type { Vectors } from './embedder.js';
import { streams } from './facts.js';
import { absorb } from './learning/absorb.js';
import type { Descriptions } from './learning/descriptions.js';
import { type Experience, emptyExperience, type Knowledge, knowledgeOf } from './learning/experience.js';
import { SIGNALS } from './learning/signals.js';
import { byTimeThenId, type LoggedRun, runsIn } from './runs.js';
import type { Settings } from './settings.js';
import type { TrailStore } from './store.js';

/** Raise it when the fold changes, so that old snapshots are set aside. */
const FOLD_VERSION = 2;
/** A snapshot is saved once this many runs, and a hundredth of all, have been folded since the last. */
const RUNS_PER_SNAPSHOT = 25;
const BATCH = 500;

interface Progress {
  /** What it was folded under. */
  recipe: string;
  experience: Experience;
  seq: number;
  last: { at: number; id: string };
  lastLiveAt: number;
}

/** Keeps one scope's experience equal to the fold of its runs in (time, id) order. */
export class Fold {
  readonly #scope: string | undefined;
  readonly #store: TrailStore;
  readonly #settings: Settings;
  readonly #vectors: Vectors | undefined;
  #progress: Progress | undefined;
  #unsaved = 0;

  constructor(
    scope: string | undefined,
    around: { store: TrailStore; settings: Settings; vectors?: Vectors },
  ) {
    this.#scope = scope;
    this.#store = around.store;
    this.#settings = around.settings;
    this.#vectors = around.vectors;
  }

  async catchUp(descriptions: Descriptions): Promise<Knowledge> {
    const stream = streams.runs(this.#scope);
    let progress = this.#progress ?? (await this.#restore(stream));
    let entries = await this.#store.read({ stream, afterSeq: progress.seq });
    let news = runsIn(entries, progress.lastLiveAt);

    const [earliest] = news.runs;
    const isPastChanged =
      entries.some(({ fact }) => fact.type !== 'run') ||
      (earliest && byTimeThenId(earliest, progress.last) < 0);
    if (isPastChanged && progress.seq > 0) {
      progress = this.#start();
      entries = await this.#store.read({ stream });
      news = runsIn(entries);
    }

    // If an embedder fails part way, the next call must not go on from half a fold.
    this.#progress = undefined;
    const knowledge = knowledgeOf(progress.experience, descriptions, this.#settings);
    await this.#absorbAll(knowledge, news.runs);

    const { at, id } = news.runs.at(-1) ?? progress.last;
    const seq = entries.at(-1)?.seq ?? progress.seq;
    this.#progress = { ...progress, seq, last: { at, id }, lastLiveAt: news.lastLiveAt };

    this.#unsaved += news.runs.length;
    if (this.#unsaved >= Math.max(RUNS_PER_SNAPSHOT, progress.experience.contexts.all.length / 100)) {
      this.#unsaved = 0;
      await this.#store.saveSnapshot({ stream, seq, state: this.#progress });
    }
    return knowledge;
  }

  async #absorbAll(knowledge: Knowledge, runs: readonly LoggedRun[]): Promise<void> {
    for (let start = 0; start < runs.length; start += BATCH) {
      const batch = runs.slice(start, start + BATCH);
      const vectors = await this.#vectors?.ofTasks(
        this.#scope,
        batch.map(({ id }) => id),
      );

      for (const run of batch) absorb(knowledge, run, vectors?.get(run.id));
    }
  }

  async #restore(stream: string): Promise<Progress> {
    const fresh = this.#start();
    const saved = (await this.#store.loadSnapshot(stream))?.state as Progress | undefined;
    return saved?.recipe === fresh.recipe ? saved : fresh;
  }

  #start(): Progress {
    const { seed, hints, published, pinSimilarity, lifecycle, narrowing, privacy, ...learning } =
      this.#settings;
    const signals = SIGNALS.map(({ name, start }) => [name, start]);

    return {
      recipe: JSON.stringify([FOLD_VERSION, signals, learning, this.#vectors?.id]),
      experience: emptyExperience(),
      seq: 0,
      last: { at: -Infinity, id: '' },
      lastLiveAt: -Infinity,
    };
  }
}
