import type { Git } from '../../system/git.js';
import { decode, type PulseEvent } from './events.js';

/** Two lines of commits are read in turn, the remote's and this clone's, and each has a newer end on its way. */
const REMEMBERED = 4;

/** Reads the events in a chain of commits. A commit never changes, so only those that are new here are read. */
export class Chain {
  readonly #git: Git;
  /** All events up to each of the last few commits that were asked for, the most recently used last. */
  readonly #upTo = new Map<string, readonly PulseEvent[]>();

  constructor(git: Git) {
    this.#git = git;
  }

  async eventsAt(tip: string): Promise<readonly PulseEvent[]> {
    if (!tip) return [];
    return this.#remember(tip, this.#upTo.get(tip) ?? (await this.#read(tip)));
  }

  /** The events of `tip` that do not lie under `base`. */
  async eventsBetween(base: string, tip: string): Promise<readonly PulseEvent[]> {
    if (!tip || tip === base) return [];

    const [own, others] = [await this.eventsAt(tip), await this.eventsAt(base)];
    const parting = own.findIndex(
      ({ nonce, at }, index) => nonce !== others[index]?.nonce || at !== others[index]?.at,
    );
    return parting < 0 ? [] : own.slice(parting);
  }

  /** Takes note of a commit that this process has made. */
  extend(parent: string, commit: string, events: readonly PulseEvent[]): void {
    const before = parent ? this.#upTo.get(parent) : [];
    if (before) this.#remember(commit, [...before, ...events]);
  }

  async #read(tip: string): Promise<readonly PulseEvent[]> {
    const known = new Map(this.#upTo);
    const { parent, events } = await this.#log([tip, ...[...known.keys()].map((commit) => `^${commit}`)]);

    const before = parent === '' ? [] : known.get(parent ?? '');
    return before ? [...before, ...events] : (await this.#log([tip])).events;
  }

  /** `parent` is that of the oldest commit in the range: empty for the first of all, and undefined if there is none. */
  async #log(range: string[]): Promise<{ parent?: string; events: PulseEvent[] }> {
    const format = '--format=after %P%n%b';
    const log = await this.#git.run([
      'log',
      '--reverse',
      '--encoding=UTF-8',
      '--ignore-missing',
      format,
      ...range,
      '--',
    ]);
    return { parent: /^after ?(\w*)/.exec(log)?.[1], events: decode(log) };
  }

  #remember(tip: string, events: readonly PulseEvent[]): readonly PulseEvent[] {
    this.#upTo.delete(tip);
    this.#upTo.set(tip, events);

    const [oldest = ''] = this.#upTo.keys();
    if (this.#upTo.size > REMEMBERED) this.#upTo.delete(oldest);
    return events;
  }
}
