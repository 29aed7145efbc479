import type { PulseEvent } from './events.js';

/** Given all that has happened, says what to add. It is asked again whenever someone else was faster. */
export type Decide = (events: readonly PulseEvent[]) => PulseEvent[] | Promise<PulseEvent[]>;

/** The ordered log of ideas, claims and changes of state that every copy of a tree shares. */
export interface Journal {
  /** The events known here. Those that the remote has not confirmed come last, and say so. */
  read(): Promise<PulseEvent[]>;

  /** Learns what others have recorded, and publishes what was recorded offline. False if it could not. */
  refresh(): Promise<boolean>;

  /** Adds what `decide` returns, if nothing was added since it looked. With `needsRemote`, nothing stays unconfirmed. */
  append(decide: Decide, options?: { needsRemote?: boolean }): Promise<{ confirmed: boolean }>;
}
