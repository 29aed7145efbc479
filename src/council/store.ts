import type { KeyObject } from 'node:crypto';
import { FormicaryError } from '../base/errors.js';
import type { DeliberationEvent, Status } from './deliberation/events.js';
import type { Seal, Sealer } from './evidence/seal.js';
import type { LedgerEntry } from './ledger/entries.js';

export const TITLE_LENGTH = 200;

/** One line of a list. It is `running` until it is archived. */
export interface Summary {
  id: string;
  /** Larger for a later task. */
  number: number;
  kind: 'task' | 'question';
  /** The start of its description. */
  title: string;
  status: Status | 'running';
  openedAt: number;
  /** When its status last changed, or later. */
  updatedAt: number;
}

export interface Append {
  summary: Omit<Summary, 'number'>;
  /** How many events the writer has seen of this deliberation. */
  expectedSeq: number;
  events: readonly DeliberationEvent[];
  /** Refused unless this process still owns the deliberation. Anyone may store a person's ruling. */
  asOwner?: boolean;
  /** A store that archives later, and perhaps in another process, makes the seal itself. */
  archive?: { entries: readonly LedgerEntry[]; seal: Sealer };
}

export interface ListQuery {
  status?: Summary['status'];
  /** Only tasks with a smaller `number`. */
  before?: number;
  limit?: number;
}

/** An event with its place among the events of all deliberations. */
export interface FeedItem {
  position: number;
  taskId: string;
  event: DeliberationEvent;
}

/** Where a council keeps its records. Several processes may use one store at once. */
export interface CouncilStore {
  /**
   * Stores all of it or none. False if another writer came first. A deliberation that starts running
   * belongs to this store's process, and one that is archived belongs to nobody.
   */
  append(append: Append): Promise<boolean>;
  readSince(taskId: string, seq: number): Promise<DeliberationEvent[]>;
  /** Takes over a running deliberation unless a live process owns it. True if it is ours now. */
  claim(taskId: string): Promise<boolean>;
  /** The running deliberations that no other live process owns, oldest first. A busy store may put some off. */
  claimable(): Promise<string[]>;
  /** At least the ids that other processes appended to since the last call. */
  changedElsewhere(): Promise<string[]>;

  /** Newest first. */
  list(query: ListQuery): Promise<Summary[]>;
  /** Those of `taskIds` that are in the list, in any order. */
  summariesOf(taskIds: readonly string[]): Promise<Summary[]>;
  /** Oldest first. */
  feedSince(position: number, limit: number): Promise<FeedItem[]>;
  feedEnd(): Promise<number>;

  /** Oldest first. Entries are numbered from 1, without gaps. */
  ledgerSince(seq: number, limit?: number): Promise<LedgerEntry[]>;
  /** The number of the latest entry. */
  ledgerEnd(): Promise<number>;
  /** Oldest first. It reads no other task's entries. */
  ledgerOf(taskIds: readonly string[]): Promise<{ seq: number; entry: LedgerEntry }[]>;
  /** The text that any process saved last. It is a cache of the ledger's fold. */
  ledgerSnapshot(): Promise<string | undefined>;
  saveLedgerSnapshot(snapshot: string): Promise<void>;

  sealsSince(index: number, limit: number): Promise<Seal[]>;
  latestSeal(taskId: string): Promise<Seal | undefined>;
  /** Oldest first. */
  sealsOf(taskId: string): Promise<Seal[]>;
  /** Whether a number by which the store orders the task's rows was changed. */
  isMisnumbered?(taskId: string): Promise<boolean>;

  /** The installation's Ed25519 key, made on first use. Once there is a seal, a missing key is an error. */
  signingKey(): KeyObject;
  close(): Promise<void>;
}

/** The store cannot be reached for now. A write that fails so may still have been stored. */
export function isUnavailable(error: unknown): boolean {
  return error instanceof FormicaryError && error.code === 'store_unavailable';
}

/** The store's disk has no room. Nothing of the write was stored. */
export function isFull(error: unknown): boolean {
  return error instanceof FormicaryError && error.fields.isFull === true;
}
