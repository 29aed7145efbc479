import type { HintStatus, Turn } from './answers.js';
import type { Outcome, Pin, RegisteredCapability } from './inputs.js';
import type { LessonFact } from './lessons/observations.js';

export interface StoredCall {
  capability: string;
  ok: boolean;
  /** Names that the capability's schema declares. */
  args?: string[];
}

/** What an outcome rests on, most trusted first. */
export const BASES = ['verdict', 'next-message', 'guess'] as const;
export type Basis = (typeof BASES)[number];

/** Chance alone decided whether a task's hint was shown. */
export interface Draw {
  withheld: boolean;
  /** That it would be withheld. */
  chance: number;
}

/** A finished task. Its text is a fact of its own, so that it can expire while what it taught stays. */
export interface StoredRun {
  id: string;
  at: number;
  terms: number[];
  calls: StoredCall[];
  /** Loaded and never invoked. */
  unused?: string[];
  outcome: Outcome;
  basis: Basis;
  tokens?: number;
  draw?: Draw;
}

export type CatalogueFact =
  | { type: 'registered'; capability: RegisteredCapability }
  | { type: 'retired'; id: string }
  | { type: 'enriched'; id: string; original: string; description: string };

/** Each holds while it is in the log. */
export type ControlFact = { type: 'paused' } | { type: 'pinned'; pin: Pin };

export type RunFact =
  /** A run that is `dated` came with its own time, and is folded there and not at the log's end. */
  | { type: 'run'; run: StoredRun; dated?: boolean }
  /** These two change the past. Whoever folded it goes back to the entry `fromSeq`, or else to the start. */
  | { type: 'verdict'; outcome: Outcome; fromSeq?: number }
  | { type: 'rewritten'; fromSeq?: number };

export type TaskEvent =
  | { type: 'started'; terms: number[]; draw?: Draw }
  | { type: 'loaded'; capability: string; tokens?: number }
  | { type: 'invoked'; capability: string; callId?: string; args?: string[] }
  | { type: 'returned'; capability: string; ok: boolean; callId?: string; args?: string[] }
  | { type: 'delivered'; tokens?: number }
  | { type: 'cut-off' }
  | { type: 'iterated' }
  | { type: 'continued' };

export interface HintFact {
  type: 'hint';
  status: HintStatus;
  route: string[];
  hint?: string;
  pinned?: boolean;
  draw?: Draw;
}

export type Fact =
  | CatalogueFact
  | ControlFact
  | RunFact
  | TaskEvent
  | HintFact
  | LessonFact
  | { type: 'turn'; turn: Turn }
  | { type: 'sent'; hint?: string }
  | { type: 'clock' }
  | { type: 'text'; text: string }
  | { type: 'vector'; vector: number[] };

const part = (name = '') => name.replaceAll('%', '%25').replaceAll('/', '%2F');

/** Where each fact is kept. A name that ends in an empty part is also the prefix of its family. */
export const streams = {
  /** With no scope: the catalogue that all scopes have. */
  catalogue: (scope?: string) => `catalogue/${part(scope)}`,
  pause: 'pause',
  pins: (scope?: string) => `pins/${part(scope)}`,
  runs: (scope?: string) => `runs/${part(scope)}`,
  texts: (scope?: string) => `texts/${part(scope)}`,
  hints: (scope?: string) => `hints/${part(scope)}`,
  lessons: (scope?: string) => `lessons/${part(scope)}`,
  dismissals: (scope?: string) => `dismissals/${part(scope)}`,
  /** The messages that adapters sent with a hint, and those they sent with none. Only the second are ever forgotten. */
  sent: (scope?: string) => `sent/${part(scope)}`,
  unhinted: (scope?: string) => `unhinted/${part(scope)}`,
  /** The latest readings of the clock, by which retention checks it. */
  clock: (scope?: string) => `clock/${part(scope)}`,
  vectors: (scope?: string, embedder?: string) => `vectors/${part(scope)}/${part(embedder)}`,
  descriptionVectors: (embedder: string) => `description-vectors/${part(embedder)}`,
  /** The events of a conversation's open task. They give way to its run when it resolves. */
  open: (scope?: string, conversation?: string) => `open/${part(scope)}/${part(conversation)}`,
  turns: (scope?: string, conversation?: string) => `turns/${part(scope)}/${part(conversation)}`,
};
