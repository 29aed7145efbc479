import { hashText } from '../base/random.js';
import type { Vectors } from './embedder.js';
import { streams } from './facts.js';
import { absorb } from './learning/absorb.js';
import type { Descriptions } from './learning/descriptions.js';
import {
  type Experience,
  emptyExperience,
  type Knowledge,
  knowledgeOf,
  type PastExperience,
  pastOf,
  rewound,
} from './learning/experience.js';
import { SIGNALS } from './learning/signals.js';
import { byTimeThenId, type Cursor, LOG_START, type LoggedRun, runsIn } from './runs.js';
import type { Settings } from './settings.js';
import type { StoredEntry, TrailStore } from './store.js';

/** Raise it when the fold changes, so that old snapshots are set aside. */
const FOLD_VERSION = 4;
/** A snapshot is saved once this many runs, and a hundredth of all, have been folded since the last. */
const RUNS_PER_SNAPSHOT = 25;
/** A change further back than this many runs is folded from the start. */
const REACH = 8192;
const BATCH = 500;

/** Which runs an experience holds: all that come up to `last` in (time, id) order. */
interface Position {
  last: { at: number; id: string };
  /** It holds every run that was logged before this. */
  cursor: Cursor;
  /** A digest of those it holds that were logged later, since a dated run is logged out of order. */
  strays: number;
}

interface Checkpoint extends Position {
  experience: PastExperience;
}

interface Progress extends Position {
  /** What it was folded under. */
  recipe: string;
  experience: Experience;
  /** Oldest first. */
  checkpoints: Checkpoint[];
}

/** A point to fold on from, and the runs past its cursor. The first `held` of them are strays that it holds. */
interface Resumption {
  progress: Progress;
  runs: LoggedRun[];
  held: number;
  end: Cursor;
}

/**
 * Keeps one scope's experience equal to the fold of its runs in (time, id) order. Each run teaches by what was
 * predicted before it, so when one is judged again or erased, the fold goes back to a checkpoint before that run.
 */
export class Fold {
  readonly #scope: string | undefined;
  readonly #stream: string;
  readonly #store: TrailStore;
  readonly #settings: Settings;
  readonly #vectors: Vectors | undefined;
  readonly #recipe: string;
  #progress: Progress | undefined;
  #unsaved = 0;

  constructor(
    scope: string | undefined,
    around: { store: TrailStore; settings: Settings; vectors?: Vectors },
  ) {
    const { seed, hints, published, pinSimilarity, lifecycle, narrowing, privacy, ...learning } =
      around.settings;
    const signals = SIGNALS.map(({ name, start }) => [name, start]);

    this.#scope = scope;
    this.#stream = streams.runs(scope);
    this.#store = around.store;
    this.#settings = around.settings;
    this.#vectors = around.vectors;
    this.#recipe = JSON.stringify([FOLD_VERSION, signals, learning, around.vectors?.id]);
  }

  /** The last entry that is folded in. */
  get seq(): number {
    return this.#progress?.cursor.afterSeq ?? 0;
  }

  /** Runs from before `since` are left out. */
  async catchUp(descriptions: Descriptions, since: number): Promise<Knowledge> {
    const current = await this.#progressUnder(`${this.#recipe} ${since}`);
    const news = await this.#store.read({ stream: this.#stream, afterSeq: current.cursor.afterSeq });
    if (news.length === 0) return knowledgeOf(current.experience, descriptions, this.#settings);

    // If the store or an embedder fails part way, the next call must not go on from half a fold.
    this.#progress = undefined;
    const resumption = await this.#resume(current, news, since);
    const knowledge = knowledgeOf(resumption.progress.experience, descriptions, this.#settings);
    this.#progress = await this.#foldOn(knowledge, resumption);

    this.#unsaved += resumption.runs.length - resumption.held;
    const contexts = knowledge.experience.contexts.all.length;
    if (this.#unsaved >= Math.max(RUNS_PER_SNAPSHOT, contexts / 100)) await this.save();
    return knowledge;
  }

  async save(): Promise<void> {
    this.#unsaved = 0;
    await this.#store.saveSnapshot({ stream: this.#stream, seq: this.seq, state: this.#progress });
  }

  async #progressUnder(recipe: string): Promise<Progress> {
    if (this.#progress?.recipe !== recipe) {
      const saved = (await this.#store.loadSnapshot(this.#stream))?.state as Progress | undefined;
      this.#progress = saved?.recipe === recipe ? saved : startUnder(recipe);
    }
    return this.#progress;
  }

  /** The latest point that `news` leave true. */
  async #resume(current: Progress, news: readonly StoredEntry[], since: number): Promise<Resumption> {
    const { recipe, checkpoints } = current;
    const lastSeq = news.at(-1)?.seq ?? 0;
    const firstChanged = news.reduce((seq, entry) => Math.min(seq, seqChangedBy(entry)), Infinity);

    const readFrom = async ({ cursor, last, strays }: Position) => {
      const entries =
        cursor === current.cursor
          ? news
          : await this.#store.read({ stream: this.#stream, afterSeq: cursor.afterSeq });

      // What was written since `news` were read is left for the next time, when its changes will be noticed.
      const logged = runsIn(
        entries.filter(({ seq }) => seq <= lastSeq),
        cursor,
      );
      const runs = logged.runs.filter(({ at }) => at >= since);
      const held = runs.filter((run) => byTimeThenId(run, last) <= 0);
      return { runs, held: held.length, end: logged.end, isTrue: digestOf(held) === strays };
    };

    if (current.cursor.afterSeq < firstChanged) {
      const read = await readFrom(current);
      if (read.isTrue) return { ...read, progress: current };
    }

    for (const [index, checkpoint] of [...checkpoints.entries()].reverse()) {
      if (checkpoint.cursor.afterSeq >= firstChanged) continue;

      const read = await readFrom(checkpoint);
      if (!read.isTrue) continue;

      const experience = rewound(current.experience, checkpoint.experience);
      return {
        ...read,
        progress: { ...checkpoint, recipe, experience, checkpoints: checkpoints.slice(0, index) },
      };
    }

    const start = startUnder(recipe);
    return { ...(await readFrom(start)), progress: start };
  }

  async #foldOn(knowledge: Knowledge, { progress, runs, held, end }: Resumption): Promise<Progress> {
    const { experience } = knowledge;
    const total = experience.runs + runs.length - held;
    const checkpoints = progress.checkpoints.filter((each) => isWorthKeeping(each.experience.runs, total));
    let { last } = progress;

    for (let start = held; start < runs.length; start += BATCH) {
      const batch = runs.slice(start, start + BATCH);
      const ids = batch.map(({ id }) => id);
      const vectors = await this.#vectors?.ofTasks(this.#scope, ids);

      for (const [index, run] of batch.entries()) {
        if (isWorthKeeping(experience.runs, total)) {
          checkpoints.push({ last, ...placeBefore(runs, start + index), experience: pastOf(experience) });
        }
        absorb(knowledge, run, vectors?.get(run.id));
        last = { at: run.at, id: run.id };
      }
    }
    return { ...progress, last, cursor: end, strays: digestOf([]), checkpoints };
  }
}

function startUnder(recipe: string): Progress {
  const position = { last: { at: -Infinity, id: '' }, cursor: LOG_START, strays: digestOf([]) };
  return { ...position, recipe, experience: emptyExperience(), checkpoints: [] };
}

/** The earliest entry whose meaning `entry` changes. */
function seqChangedBy({ fact, seq }: StoredEntry): number {
  return fact.type === 'verdict' || fact.type === 'rewritten' ? (fact.fromSeq ?? 0) : seq;
}

/**
 * The rounder a count of runs is in binary, the longer its checkpoint stays. That keeps about one for each doubling
 * of age, so a change to the nth latest run folds fewer than 3n again.
 */
function isWorthKeeping(runs: number, total: number): boolean {
  const roundness = runs & -runs;
  return total - runs <= Math.min(REACH, 2 * roundness);
}

/** Where to read on, for an experience that holds the runs before `index` and none of the others. */
function placeBefore(runs: readonly LoggedRun[], index: number): Pick<Position, 'cursor' | 'strays'> {
  const cursor = runs
    .slice(index)
    .map((run) => run.cursor)
    .reduce((earliest, each) => (each.afterSeq < earliest.afterSeq ? each : earliest));
  const strays = runs.slice(0, index).filter((run) => run.cursor.afterSeq > cursor.afterSeq);

  return { cursor, strays: digestOf(strays) };
}

function digestOf(runs: readonly LoggedRun[]): number {
  return hashText(runs.map(({ cursor, at, outcome, basis }) => [cursor.afterSeq, at, outcome, basis]).join());
}
