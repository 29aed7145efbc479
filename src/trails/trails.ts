import type {
  Capability,
  ConversationKey,
  HintRequest,
  NarrowingRequest,
  Outcome,
  Prompt,
  Question,
  RegisteredCapability,
  Run,
  Scoped,
  Verdict,
} from './inputs.js';

export type { Call, Capability, CapabilityKind, Outcome, Question, Run } from './inputs.js';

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
  /** An explicit verdict. It resolves an open task, or replaces the outcome of a resolved one. */
  verdict(verdict: Verdict): Promise<VerdictResult>;

  /** Whether to cut a tool list down for a task, and to what. Always `whole` unless `narrowing.enabled` is set. */
  narrow(request: NarrowingRequest): Promise<Narrowing>;
  /** The capabilities that best match a query, best first: the model's way to find what narrowing cut. */
  search(question: Omit<Question, 'soFar'>): Promise<RegisteredCapability[]>;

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
  /** An explicit verdict on this conversation's latest task, open or resolved. */
  verdict(outcome: Outcome): Promise<VerdictResult>;
  /** An unanswered task is abandoned, and an answered one counts as idle. */
  end(): Promise<void>;
  /** Every message so far with the hint it got, oldest first, to put hints back into a resent history. */
  turns(): Promise<Turn[]>;
}

export interface Advice {
  /** Likeliest first. It omits the call just made. */
  next: { id: string; probability: number }[];
  /** The ids that the hint recommends, in order. Empty when there is no hint. */
  route: string[];
  /** What kept failing on such tasks. */
  avoid: string[];
  /** Undefined when trails are unsure. */
  hint: string | undefined;
}

/** `silent`: trails were unsure. `withheld` and `observed`: there was a hint, and it is kept back to be scored. */
export type HintStatus = 'shown' | 'silent' | 'withheld' | 'observed' | 'paused';

export interface LiveHint {
  status: HintStatus;
  /** Set only when the status is `shown`. */
  hint: string | undefined;
  /** Empty unless the status is `shown`. */
  route: string[];
}

export interface Turn {
  /** While trails are paused nothing is stored, and the id names no task. */
  taskId: string;
  /** The `key` given with the prompt. */
  key: string | undefined;
  /** Only a message that starts a task can get a hint. */
  kind: 'started' | 'iterated' | 'continued' | 'acknowledged' | 'paused';
  hint: string | undefined;
}

export type VerdictResult = { kind: 'recorded'; taskId: string } | { kind: 'no-such-task' };

export type Narrowing =
  | { kind: 'whole'; reason: 'off' | 'paused' | 'small' | 'cache-is-cheaper' }
  /** `keep` is in the list's own order. `savedTokens` is net of the cache miss, at the uncached input price. */
  | { kind: 'narrowed'; keep: string[]; savedTokens: number };
