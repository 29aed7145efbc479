import type { Advice, LiveHint, Narrowing, Turn, VerdictResult } from './answers.js';
import type { Explanation } from './control/explain.js';
import type { Graph } from './control/graph.js';
import type { LoggedTask } from './control/history.js';
import type { Report } from './control/report.js';
import type { Imported } from './control/sharing.js';
import type { Describe, Enrichment } from './control/steering.js';
import type {
  Capability,
  ConversationKey,
  Forgetting,
  HintRequest,
  NarrowingRequest,
  Outcome,
  OutcomeReport,
  Pin,
  PinRequest,
  Prompt,
  Question,
  RegisteredCapability,
  Run,
  Scoped,
} from './inputs.js';
import type { Lessons } from './lessons/lessons.js';
import type { SentHints } from './sent.js';

export type * from './answers.js';
export type { Call, Capability, CapabilityKind, Outcome, Run } from './inputs.js';

/** Learns which routes of capabilities lead to accepted results, and advises the next task. */
export interface Trails {
  /**
   * Adds or updates capabilities; one that is unchanged costs no write. Without a scope, every scope has them.
   * Register before recording: an argument name is kept only if a registered schema declares it.
   */
  register(capabilities: readonly Capability[], where?: Scoped): Promise<void>;
  /** No advice names these until they are registered again. What was learned about them stays. */
  retire(ids: readonly string[], where?: Scoped): Promise<void>;
  /** What is registered and not retired. */
  catalogue(where?: Scoped): Promise<RegisteredCapability[]>;

  /** Advice with no side effect: nothing is logged or withheld, and a pause does not apply. */
  consult(question: Question): Promise<Advice>;
  /**
   * The hint to show for one live run. Pause, observe mode and withholding apply, and the report joins it
   * with the `record` of the same id. A repeated id gets the first answer again.
   */
  hint(request: HintRequest): Promise<LiveHint>;

  /** Learns from a finished run. A repeated id changes nothing, and nor does any run while trails are paused. */
  record(run: Run): Promise<void>;
  /** As `record`, in one transaction. `added` leaves out the ids that were known. */
  recordMany(runs: readonly Run[]): Promise<{ added: number }>;

  /** A handle that holds no state, so each event may come from a fresh process. */
  conversation(key: ConversationKey): Conversation;
  /** For adapters: the hints that went out, so that a resent history gets them again. */
  sent: SentHints;
  /** An explicit verdict. It resolves an open task, or replaces the outcome of a resolved one. */
  verdict(verdict: OutcomeReport): Promise<VerdictResult>;

  /** Whether to cut a tool list down for a task, and to what. Always `whole` unless `narrowing.enabled` is set. */
  narrow(request: NarrowingRequest): Promise<Narrowing>;
  /** The capabilities that best match a query, best first: the model's way to find what narrowing cut. */
  search(question: Omit<Question, 'soFar'>): Promise<RegisteredCapability[]>;

  /** The advice for a question, with why a hint is or is not given. */
  explain(question: Question): Promise<Explanation>;
  graph(where?: Scoped): Promise<Graph>;
  /** The latest tasks, newest first: 20 unless `limit` says otherwise. */
  log(options?: Scoped & { limit?: number }): Promise<LoggedTask[]>;
  report(where?: Scoped): Promise<Report>;

  /** What coding agents learn about shell commands, in place of routes. */
  lessons: Lessons;

  /** The pins that are set. */
  pins(where?: Scoped): Promise<Pin[]>;
  /** Sets the advice for tasks near `whenToUse`. A pin never decays. */
  pin(pin: PinRequest): Promise<void>;
  /** False if there was no such pin. */
  unpin(pin: Scoped & { name: string }): Promise<boolean>;
  /** Stops hints and learning in every scope and process, until `resume`. */
  pause(): Promise<void>;
  resume(): Promise<void>;
  /** Calls `describe` once for each capability that it has not yet improved. The result only helps ranking. */
  enrich(describe: Describe, where?: Scoped): Promise<Enrichment>;

  /**
   * Erases one task, one user's tasks, or all tasks and pins of a scope, and what was learned from them. A
   * `capability` is retired, and taken out of every task and pin.
   */
  forget(what: Forgetting): Promise<{ tasks: number }>;
  /** A text for a team to review and commit. Task text is left out unless `withText` is set. */
  export(options?: Scoped & { withText?: boolean }): Promise<string>;
  /** A union by id, so importing twice or in any order gives one result. `source` names the text in errors. */
  import(text: string, options?: Scoped & { source?: string }): Promise<Imported>;

  /** Resolves when every call made so far has ended, awaited or not. It never rejects, so it suits `waitUntil`. */
  flush(): Promise<void>;
  /** Waits for calls in flight, then closes the store. Open tasks stay open. */
  close(): Promise<void>;
}

/**
 * The lifecycle of the tasks in one conversation. An event is stored when its promise resolves, and events
 * from one process are stored in the order of the calls. One that comes with no task open is ignored.
 */
export interface Conversation {
  /** A user's message. It starts a task, iterates on the open one, or extends it ("go on"). */
  prompt(prompt: Prompt): Promise<Turn>;
  /** A definition was fetched on demand. One that merely sits in the standing tool list is not loaded. */
  loaded(event: { capability: string; tokens?: number }): Promise<void>;
  /** `callId` pairs a call with its return when calls run in parallel. */
  invoked(event: { capability: string; callId?: string; args?: unknown }): Promise<void>;
  /** Enough by itself, where a host reports a call only once it is over. A repeated `callId` counts once. */
  returned(event: { capability: string; ok: boolean; callId?: string; args?: unknown }): Promise<void>;
  /** The answer reached the user. `tokens` are those spent since the last delivery. */
  delivered(event?: { tokens?: number }): Promise<void>;
  /** The model's provider failed before the answer. Unless the task goes on, it teaches nothing. */
  cutOff(): Promise<void>;
  /** An explicit verdict on this conversation's latest task, open or resolved. */
  verdict(outcome: Outcome): Promise<VerdictResult>;
  /** An unanswered task is abandoned, and an answered one counts as idle. */
  end(): Promise<void>;
  /** Every message so far with the hint it got, oldest first. Forgetting a task takes its messages out. */
  turns(): Promise<Turn[]>;
}
