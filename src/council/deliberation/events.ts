import type { Argument, Bid, FailureDetails, Plan, Result, Review, Spent, Vote } from '../agent.js';
import type { Constitution, Moment, Violation } from '../constitution.js';
import type { Ballot, ElectionMethod, Path, Ranked } from '../election/ballot.js';
import type { LedgerEntry } from '../ledger/entries.js';
import type { TrackRecord } from '../ledger/track-record.js';
import type { Policy } from '../policy.js';
import type { QuorumRefusal } from '../quorum.js';
import type { Method } from '../replies.js';
import type { Budget, Subtask, Task } from '../task.js';

/**
 * The stored format. Inputs come from outside; consequences follow from them. Consequences are stored too, so a
 * record reads the same after the rules that made it have changed.
 */
export type DeliberationEvent = (Input | Consequence) & {
  at: number;
  /** On a person's ruling: the installation's Ed25519 signature, in hex. */
  signature?: string;
};

export type Input = Opened | Answered | Absent | Metered | Resumed | Intervention;
export type Consequence =
  | Asked
  | Funded
  | Unfunded
  | Ignored
  | Barred
  | Elected
  | Started
  | Judged
  | Committed
  | Escalated
  | Concluded
  | Learned;

export interface Member {
  id: string;
  skills: string[];
  methods: Method[];
  costUsd?: number;
  /** It may review, argue and vote, and is never elected. */
  neverLeads?: true;
  actsOnce?: true;
}

export interface Opened {
  type: 'opened';
  task: Task;
  members: Member[];
  policy: Policy;
  constitution?: Constitution;
  seed: number;
  /** Makes idempotency keys differ between councils that use the same task ids. */
  nonce: string;
  services: OptionalService[];
  /** Missing in a task that an earlier release opened, whose rulings only seals vouch for. */
  signsRulings?: true;
}

export type OptionalService = 'hint' | 'check' | 'announce';

/** What each method answers. The first six are an agent's, and `null` abstains; the council does the rest. */
export interface Replies {
  plan: Plan;
  bid: Bid | null;
  argue: Argument;
  vote: Vote | null;
  execute: Result;
  review: Review;
  assess: { subtask: string; records: TrackRecord[] }[];
  hint: string | null;
  check: { ok: boolean; reason?: string; needsPerson?: boolean };
  announce: null;
}

/** One thing to wait for. `round` counts attempts, exchanges of argument, or announcements. */
export interface Request {
  method: keyof Replies;
  agent?: string;
  subtask?: string;
  round?: number;
}

export interface Asked extends Omit<Request, 'agent'> {
  type: 'asked';
  agents?: string[];
}

export type Answered = {
  [Name in keyof Replies]: Request & { type: 'answered'; method: Name; reply: Replies[Name] };
}[keyof Replies];

export interface Absent extends Request, FailureDetails {
  type: 'absent';
  why: 'timeout' | 'malformed' | 'error';
  detail: string;
}

/** What an open request has cost so far. It is stored as it happens, so that a crash forgets none of it. */
export interface Metered extends Request, Spent {
  type: 'metered';
  isEstimate?: boolean;
}

/** Another process took the task up. Its open requests are made again, and `budget` replaces the task's. */
export interface Resumed {
  type: 'resumed';
  budget?: Budget;
}

/** Under a budget of money, the most that each answer may cost. */
export interface Funded extends Omit<Request, 'agent'> {
  type: 'funded';
  shares: { agent: string; limitUsd: number }[];
  /** For an attempt: what is set aside for its reviews. */
  reviewsUsd?: number;
}

/** A request that is not made, for want of money. */
export interface Unfunded extends Request {
  type: 'unfunded';
  detail: string;
}

/** A reply that came late, twice or unasked, or a vote for no contender. */
export interface Ignored extends Request {
  type: 'ignored';
  detail: string;
}

export interface Barred extends Violation {
  type: 'barred';
  subtask: string;
  agent: string;
  moment: Moment;
}

export interface Elected {
  type: 'elected';
  subtask: string;
  leader: string;
  method: ElectionMethod;
  path: Path;
  ranking: Ranked[];
  /** The share of wrong work that was expected to be accepted: all of it, where nothing checks the work. */
  leak?: number;
  /** The votes for anyone else. */
  dissent: Ballot[];
}

export interface Estimate {
  usd?: number;
  tokens?: number;
  ms?: number;
}

export interface Started {
  type: 'started';
  subtask: string;
  attempt: number;
  agent: string;
  estimate: Estimate;
  /** What is left of the task's budget of time. */
  limitMs?: number;
  /** What a person granted for it and its reviews, beyond the budget. */
  allowanceUsd?: number;
}

export type Reason =
  | QuorumRefusal
  | 'no_bids'
  | 'confidence_below'
  | 'execution_failed'
  | 'check_failed'
  | 'over_budget'
  | 'policy_denied'
  | 'question';

/** `unjudged` says nothing of the leader: the set-up failed, reviewers were silent, or a person must decide. */
export type Verdict =
  { kind: 'accepted' } | { kind: 'rejected' | 'unjudged'; reason: Reason; detail: string };

export interface Judged {
  type: 'judged';
  subtask: string;
  attempt: number;
  verdict: Verdict;
}

export interface Committed {
  type: 'committed';
  subtask: string;
  leader: string;
  /** Added by a cluster's store: the etcd revision that holds it, and the term in which a majority confirmed that. */
  raft?: { term: number; revision: number };
}

export interface Escalated {
  type: 'escalated';
  subtask: string;
  reason: Reason;
  detail: string;
  /** What approval does: commit the last result, or let this agent make one attempt. Otherwise it is refused. */
  onApproval?: { kind: 'commit' } | { kind: 'attempt'; agent: string; allowanceUsd?: number };
}

export type Status = 'committed' | 'escalated' | 'failed' | 'cancelled';

export interface Concluded {
  type: 'concluded';
  status: Status;
}

/** Stored in one transaction with its ledger entries and the seal over all events so far. */
export interface Learned {
  type: 'learned';
  entries: LedgerEntry[];
}

export interface Signature {
  by?: string;
  note?: string;
}

export type Intervention = Signature &
  (
    | { type: 'cancelled' }
    | { type: 'approved' | 'rejected'; subtask: Subtask['id'] }
    | { type: 'reassigned'; subtask: Subtask['id']; agent: string }
    | { type: 'outcome_reported'; subtask: Subtask['id']; quality: number }
  );

export function requestKey({ method, agent, subtask, round }: Request): string {
  return [method, agent, subtask, round].join('\n');
}

export function sameRequest(one: Request, other: Request): boolean {
  return (
    one.agent === other.agent &&
    one.method === other.method &&
    one.subtask === other.subtask &&
    one.round === other.round
  );
}

export function requestsIn({ method, subtask, round, agents }: Asked): Request[] {
  return (agents ?? [undefined]).map((agent) => ({ method, agent, subtask, round }));
}
