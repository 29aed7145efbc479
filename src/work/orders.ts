import type { Budget } from './budget.js';
import type { Wait } from './plan.js';

/** What one run of `work` is to do. */
export interface Orders {
  /** The one item to take. */
  only?: string;
  /** The one agent to lead. */
  agent?: string;
  budget: Budget;
  /** The most items to start or resume. */
  maxItems: number;
  parallel: number;
  stack: boolean;
  pr: boolean;
  /** Merges each change that has no flag. */
  autoMerge: boolean;
  signal: AbortSignal;
  /** Throws if nothing should be spent at all. Otherwise it says why this item must wait, if it must. */
  preflight(item: string, main: string, options: { isNew: boolean }): Promise<string | undefined>;
  /** Brings in what the backlog follows, before each fetch. */
  follow?(): Promise<void>;
  /** Told after each look at the backlog which items could not start, and the limit that held any back. */
  onWaiting?(waits: readonly Wait[], limit: Limit | undefined): void;
  /** Resolves when there may be something to do, at the latest after `ms`. Without it, the run ends when idle. */
  watch?(ms: number, signal: AbortSignal): Promise<void>;
}

export type Limit = 'max_items' | 'max_usd' | 'cost_unknown' | 'stuck' | 'no_agent' | 'offline';

export interface RunReport {
  /** Those that it took, or whose state it changed. */
  ids: string[];
  /** Of those, the ones that it set agents to. */
  taken: string[];
  /** The open items that could not start. */
  waiting: Wait[];
  /** What could not be done for an item, such as opening its pull request. */
  problems: Wait[];
  /** Why it ended while it had more to start. */
  stopped?: Limit | 'interrupted';
}

export const LIMITS: Record<Limit, string> = {
  max_items: 'it is past the limit',
  max_usd: 'what is left of the cap does not cover it',
  cost_unknown: 'a cost is unknown',
  stuck: 'the last items all got stuck',
  no_agent: 'no agent can be had for it now',
  offline: 'the remote does not answer, so its claim cannot be confirmed',
};
