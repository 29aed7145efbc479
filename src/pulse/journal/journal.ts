import type { Log } from './checkpoint.js';
import type { PulseEvent } from './events.js';

/** Given what has happened, says what to add. It is asked again whenever someone else was faster. */
export type Decide = (log: Log) => PulseEvent[] | Promise<PulseEvent[]>;

export interface ReadOptions {
  /** Only the items' facts, statuses and holders are wanted, so a checkpoint may stand for older events. */
  short?: boolean;
}

export interface AppendOptions extends ReadOptions {
  /** `needed` records nothing that the remote has not confirmed, and `unasked` leaves the remote alone. */
  remote?: 'needed' | 'unasked';
}

/** The ordered log of ideas, claims and changes of state that every copy of a tree shares. */
export interface Journal {
  /** The events known here. Those that the remote has not confirmed come last, and say so. */
  read(options?: ReadOptions): Promise<Log>;

  /** Learns what others have recorded, and publishes what was recorded offline. False if it could not. */
  refresh(): Promise<boolean>;

  /** Adds what `decide` returns, if nothing was added since it looked. */
  append(decide: Decide, options?: AppendOptions): Promise<{ confirmed: boolean }>;
}
