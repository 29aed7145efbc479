import type { AgentEvent } from '../../council/agent.js';
import type { ItemEvent } from '../item.js';

/** One thing that an agent said or did, or a step of `work` itself. */
export type TranscriptEntry = { at: number; agent?: string } & (
  | Extract<AgentEvent, { kind: 'text' | 'tool' }>
  | { kind: 'step'; text: string }
);

/** The logs of a clone's items, or a cluster's. Several processes may use it at once. */
export interface WorkStore {
  /** Stores nothing and answers false unless the item's log has `expectedSeq` events. */
  append(id: string, expectedSeq: number, events: readonly ItemEvent[]): Promise<boolean>;
  /** The events of all items after `position`, oldest first. */
  readSince(position: number): Promise<{ position: number; id: string; event: ItemEvent }[]>;
  history(id: string): Promise<ItemEvent[]>;

  transcribe(id: string, entry: TranscriptEntry): Promise<void>;
  /** At most `limit` entries after `position`, oldest first. A position of -N stands before the last N. */
  transcript(
    id: string,
    position: number,
    limit: number,
  ): Promise<(TranscriptEntry & { position: number })[]>;
  latestEntry(id: string): Promise<TranscriptEntry | undefined>;

  /** Returns the function that lets go, or nothing while another of this clone holds it. A lock dies with its process. */
  lock(name: string): (() => void) | undefined;
  close(): Promise<void>;
}
