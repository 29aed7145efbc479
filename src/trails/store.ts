import type { Fact } from './facts.js';

export interface Entry {
  stream: string;
  /** An entry whose key its stream already holds is skipped. */
  key?: string;
  /** The task and the user that the fact is about, so that it can be found and forgotten. */
  task?: string;
  user?: string;
  at: number;
  /** Plain JSON data. */
  fact: Fact;
}

/** Within a stream, `seq` grows in the order that entries become visible, and is never reused. */
export type StoredEntry = Entry & { seq: number };

/** The entries of one stream that meet every condition given. */
export interface Selection {
  stream: string;
  afterSeq?: number;
  task?: string;
  user?: string;
  /** Only entries with an earlier `at`. */
  before?: number;
}

/** The end of a stream: the `seq` of its last entry, or 0 when it is empty. */
export interface Position {
  stream: string;
  seq: number;
}

export interface Change {
  /** Unless the stream still ends here, nothing is written. */
  expect?: Position;
  /** Applied first. It also drops the snapshot of each stream that loses an entry. */
  erase?: readonly Selection[];
  /** Leaves no trace of erased entries in the store's files, which is slower. */
  scrub?: boolean;
  append?: readonly Entry[];
}

export type Written = { kind: 'written'; added: number; erased: number } | { kind: 'conflict' };

export interface Snapshot extends Position {
  /** Anything that `structuredClone` can copy. */
  state: unknown;
}

/** An append-only log in named streams, which several processes may share. */
export interface TrailStore {
  /** All of the change or none of it, durable once the promise resolves. */
  write(change: Change): Promise<Written>;
  /** In `seq` order. */
  read(selection: Selection): Promise<StoredEntry[]>;
  /** The streams that hold an entry and whose names start with `prefix`, sorted. */
  streams(prefix: string): Promise<string[]>;
  /** A cache, one a stream. A store may decline it, and must if the stream no longer ends at its position. */
  saveSnapshot(snapshot: Snapshot): Promise<void>;
  loadSnapshot(stream: string): Promise<Snapshot | undefined>;
  close(): Promise<void>;
}
