import type { Project } from '../../system/locate.js';
import type { Items } from '../../work/items.js';
import type { TranscriptEntry } from '../../work/ports/store.js';
import type { Sources } from './sources.js';

export interface WorkOptions {
  /** With `false`, a project that has no store yet gets none. */
  create?: boolean;
  /** Whether the caller is an agent, where the environment does not say. */
  isAgent?: boolean;
  onNote?(text: string): void;
  /** Called with each entry that this process adds to an item's transcript. */
  onEntry?(id: string, entry: TranscriptEntry): void;
}

/** What every operation of `work` is given: a project's items, and the way to its backlog and repository. */
export interface ProjectWork {
  project: Project;
  items: Items;
  /** The project's id in the cluster, where that carries its work. */
  sharedId?: string;
  note(text: string): void;
  /** Opened afresh at each call, so that a server follows the settings. */
  openSources(): Promise<Sources>;
  close(): Promise<void>;
}
