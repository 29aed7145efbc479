import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import type { Git } from '../../system/git.js';
import { type Log, shortened } from './checkpoint.js';
import { decode, type PulseEvent } from './events.js';

/** Raise it when a checkpoint comes to hold something else. */
const CACHE_VERSION = 1;
/** How many events may follow a checkpoint before the next one is made. */
const MAX_TAIL = 300;

interface Known {
  tip: string;
  log: Log;
}

/** Reads the events in a chain of commits. A commit never changes, so only those that are new here are read. */
export class Chain {
  readonly #git: Git;
  readonly #cacheFile: string;
  readonly #known: { whole?: Known; short?: Known } = {};
  /** The commit that this process made last. */
  #made?: { parent: string; commit: string; events: readonly PulseEvent[] };
  #lastRange?: { range: string; events: readonly PulseEvent[] };

  constructor(git: Git, cacheFile: string) {
    this.#git = git;
    this.#cacheFile = cacheFile;
  }

  async whole(tip: string): Promise<Log> {
    const log = await this.#upTo(tip, this.#known.whole);
    this.#known.whole = { tip, log };
    return log;
  }

  /** Goes on from the checkpoint that any process of this clone has saved, so its time does not grow with the journal. */
  async short(tip: string): Promise<Log> {
    const read = await this.#upTo(tip, this.#known.short ?? this.#saved() ?? this.#known.whole);
    const isLong = read.events.length - (read.checkpoint?.offsets.length ?? 0) > MAX_TAIL;

    const known = { tip, log: isLong ? shortened(read) : read };
    if (isLong) this.#save(known);
    this.#known.short = known;
    return known.log;
  }

  /** The events of `tip` that do not lie under `base`. */
  async between(base: string, tip: string): Promise<readonly PulseEvent[]> {
    if (!tip || tip === base) return [];
    if (!base) return (await this.whole(tip)).events;

    const range = `${base}..${tip}`;
    const events =
      this.#lastRange?.range === range ? this.#lastRange.events : (await this.#log(range)).events;
    this.#lastRange = { range, events };
    return events;
  }

  noteCommit(parent: string, commit: string, events: readonly PulseEvent[]): void {
    this.#made = { parent, commit, events };
  }

  async #upTo(tip: string, known: Known | undefined): Promise<Log> {
    if (!tip) return { events: [] };
    if (tip === known?.tip) return known.log;

    const made = this.#made?.commit === tip && this.#made.parent === known?.tip ? this.#made : undefined;
    const { parent, events } = made ?? (await this.#log(tip, ...(known?.tip ? [`^${known.tip}`] : [])));
    if (parent === '') return { events };

    // A remote that has lost its journal starts another, which does not go on from what was known.
    if (!known || parent !== known.tip) return { events: (await this.#log(tip)).events };
    return { ...known.log, events: [...known.log.events, ...events] };
  }

  /** `parent` is that of the oldest commit in the range: empty for the first of all, and undefined if there is none. */
  async #log(...range: string[]): Promise<{ parent?: string; events: readonly PulseEvent[] }> {
    const options = ['--reverse', '--encoding=UTF-8', '--ignore-missing', '--format=after %P%n%b'];
    const log = await this.#git.run(['log', ...options, ...range, '--']);
    return { parent: /^after ?(\w*)/.exec(log)?.[1], events: decode(log) };
  }

  /** The file is only a cache: one that is missing, damaged or cannot be written costs time and nothing else. */
  #saved(): Known | undefined {
    try {
      const { version, ...known } = deserialize(readFileSync(this.#cacheFile));
      return version === CACHE_VERSION ? known : undefined;
    } catch {
      return undefined;
    }
  }

  #save(known: Known): void {
    const draft = `${this.#cacheFile}.${randomUUID()}`;
    try {
      mkdirSync(dirname(draft), { recursive: true });
      writeFileSync(draft, serialize({ version: CACHE_VERSION, ...known }));
      renameSync(draft, this.#cacheFile);
    } catch {}
  }
}
