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
