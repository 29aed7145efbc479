import type { ItemEvent } from '../item.js';

/** What is added where several machines share the items' logs, each with a clone of its own. */
export interface Cluster {
  /** The name of this clone among them. */
  machine: string;
  /**
   * Returns the function that lets go, or nothing while another machine holds it. The caller holds this clone's lock
   * of that name. A machine that falls silent loses its locks without being told.
   */
  lock(name: string): Promise<(() => void) | undefined>;
  isLockedElsewhere(name: string): Promise<boolean>;

  /** Gives the cluster the commits that the events name. It comes first, so that no log names one that is not there. */
  send(id: string, events: readonly ItemEvent[]): Promise<void>;
  /** Brings the commits that an item's log names into this clone, and its branch to where the log has it. */
  receive(id: string): Promise<void>;
}
