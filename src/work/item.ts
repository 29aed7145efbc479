import type { Result } from '../council/agent.js';
import type { Findings } from './check/findings.js';

export const STATES = [
  'queued',
  'running',
  'asking',
  'paused',
  'stuck',
  'in review',
  'merged',
  'dropped',
] as const;
export type State = (typeof STATES)[number];

/** Where the attempts of a round begin. */
export interface Start {
  /** What the change is measured against: main, with the branches of `onto`. */
  base: string;
  /** The items in review that it builds on. */
  onto: string[];
  /** The item's branch as it stood, if it had one. */
  tip?: string;
  /** The files that the leader finds. */
  commit: string;
  /** The parents of an attempt's commit. There are two where it resolves a merge conflict. */
  parents: string[];
  /** The files that hold conflict markers. */
  conflicts: string[];
}

/** One task of the council: attempts at the item until one is accepted or a person is needed. */
export interface Round {
  taskId: string;
  start: Start;
  leaders: string[];
  /** The reviewers that were resting, and that the quorum can do without. */
  excused: string[];
  maxAttempts: number;
}

/** What a leader answered when it had finished. */
export interface Account extends Omit<Result, 'output'> {
  agent: string;
  summary: string;
  question?: string;
}

export interface Attempt extends Account {
  taskId: string;
  /** From 1, within its task. */
  number: number;
  commit: string;
  files: string[];
  /** The submodules that it edited. `commit` holds them as plain files. */
  submodules: string[];
  /** The files that held conflict markers when it began. */
  conflicts: string[];
}

export interface AgentReview {
  commit: string;
  agent: string;
  approved: boolean;
  reason?: string;
  /** The files whose diff was too long to show. */
  unseen: string[];
}

export interface Delivery {
  taskId: string;
  agent: string;
  /** The attempt's own commit. */
  commit: string;
  approvedBy: string[];
  /** The Merkle root under which the deliberation is sealed. */
  evidenceRoot: string;
  /** Who approved it against the council's verdict, and what that was. */
  overruled?: string;
}

/** The item's branch, since its first delivery. */
export interface Branch {
  base: string;
  onto: string[];
  /** Its latest commit that `work` has made and checked. A person may have added others. */
  checked: string;
  tip: string;
  /** The files that a person's own commits have changed. The check does not hold them against an agent. */
  handEdited: string[];
}

export interface Reply {
  /** `check` is `work` itself, when main has moved or a merge has failed. */
  source: 'person' | 'comment' | 'ci' | 'check' | 'revert';
  by?: string;
  text: string;
  /** Tells a remark that is read again from a new one. */
  key?: string;
}

export interface Cost {
  /** Names one request to one agent. A later cost under it takes the earlier one's place. */
  run: string;
  agent: string;
  purpose: 'attempt' | 'review' | 'election';
  /** Missing where the agent does not report it. */
  usd?: number;
  isEstimate?: boolean;
}

/** What a person may allow a stuck item: its latest change, or an attempt that a rule has held back. */
export type Approvable = 'change' | 'attempt';

/** Who gave an order, and why. */
export interface Signed {
  by?: string;
  note?: string;
}

/** The stored format: an item is the fold of these. */
export type ItemEvent = { at: number } /** It is begun afresh, from main. */ & (
  | { type: 'queued'; title: string }
  /** A reply came while the round ran, and has yet to be carried out. */
  | { type: 'requeued' }
  /** In a cluster, its rounds run on this machine from now on, and what another still has in hand counts no more. */
  | { type: 'taken'; machine: string }
  /** Its log has moved from a clone into a cluster. It goes on being claimed as that clone's `place`. */
  | { type: 'adopted'; place: string }
  | ({ type: 'started' } & Round)
  | ({ type: 'spent' } & Cost)
  /** Edits that no attempt holds yet. The commit's parent is what they were made on. An interim one's agent works on. */
  | { type: 'drafted'; commit: string; ref: string; machine?: string; isInterim?: boolean }
  /** Stored before its edits are committed, so that nothing that goes wrong there has it paid for again. */
  | ({ type: 'finished' } & Account)
  | ({ type: 'attempted' } & Attempt)
  | ({ type: 'checked'; commit: string; waived?: string[] } & Findings)
  | ({ type: 'reviewed' } & AgentReview)
  | { type: 'rejected'; taskId: string; number: number; reason: string }
  | { type: 'asked'; agent: string; question: string; conversation?: string }
  | { type: 'paused'; why: string; until?: number }
  | { type: 'stuck'; why: string; approvable?: Approvable }
  /** The claim is given up, or was lost. The item may be taken again. */
  | { type: 'released'; why: string; wasLost?: boolean }
  | ({ type: 'delivered'; branch: Branch } & Delivery)
  /** The branch has changed without an attempt: by a person's commits, or to take in main. */
  | ({ type: 'moved'; byHand?: boolean } & Branch)
  | ({ type: 'replied' } & Reply)
  /** `waives` holds the objections that count no more. Without it, what the council's task holds goes on. */
  | ({ type: 'approved'; of?: Approvable; waives?: string[] } & Signed)
  | ({ type: 'reassigned'; agent: string } & Signed)
  /** Stored before main moves, so that a crash cannot hide who merged. `runs` were made on top of main. */
  | { type: 'merging'; commit: string; by?: string; byRule: boolean; runs: Findings['runs'] }
  | { type: 'merged'; commit: string; by?: string }
  /** `rejected` is a person's verdict on the change. With `overtaken`, the item is someone else's now. */
  | ({ type: 'dropped'; cause: 'rejected' | 'cancelled' | 'overtaken' } & Signed)
  | ({ type: 'rated'; taskId: string; quality: number } & Signed)
  | { type: 'pull_request_wanted' }
  // The rest record that an effect has been performed.
  | { type: 'proposed'; url: string; head: string; onto: string[] }
  | { type: 'pull_request_closed' }
  | { type: 'task_ended'; taskId: string }
  | { type: 'taught'; taskId: string; quality: number }
  | { type: 'told'; revision: number }
);

export type EventOf<Type extends ItemEvent['type']> = Extract<ItemEvent, { type: Type }>;

export type Message = EventOf<'replied' | 'asked'>;

export interface Item {
  id: string;
  title: string;
  state: State;
  /** When it entered this state. */
  since: number;
  /** The length of its log. */
  seq: number;
  /** Counts the events that change what a person would see and rule on. */
  revision: number;
  /** The event that brought it to rest, or back into the queue. */
  cause?: EventOf<'asked' | 'paused' | 'stuck' | 'released' | 'merged' | 'dropped'>;
  machine?: string;
  place?: string;

  round?: Round & { at?: number };
  attempts: readonly Attempt[];
  /** Since the last delivery. */
  rejections: readonly EventOf<'rejected'>[];
  /** How many attempts were rejected since the last reply. */
  attemptsUsed: number;
  /** Of a leader that has finished, while its edits are still the draft. */
  account?: Account;
  /** A finished attempt that still awaits its verdict. The next round takes it as it is, at no cost. */
  unjudged?: Attempt;
  draft?: string;
  /** Every ref that keeps edits of an unfinished attempt. */
  drafts: readonly string[];
  checks: readonly EventOf<'checked'>[];
  reviews: readonly AgentReview[];
  costs: Readonly<Record<string, Cost>>;

  messages: readonly Message[];
  /** How many of them the latest round has been told, and how many a delivery has dealt with. */
  heard: number;
  answered: number;
  /** The agent that should lead next, and its conversation. A person's choice gets one attempt. */
  next?: { agent: string; isOrder?: boolean; conversation?: string };
  approval?: EventOf<'approved'>;

  /** With `wasChanged`, a person asked for changes to it, or made some. */
  deliveries: readonly (Delivery & { wasChanged?: boolean; wasReverted?: boolean; wasRejected?: boolean })[];
  branch?: Branch;
  /** How many of the deliveries came before the item was last begun afresh. */
  superseded: number;
  /** Whether the backlog has it claimed for us. */
  isClaimed: boolean;
  merging?: EventOf<'merging'>;
  wantsPullRequest: boolean;
  pullRequest?: EventOf<'proposed'>;
  /** What was last pushed. It outlasts the pull request. */
  pushed?: string;

  /** Every task that it has had in the council. */
  tasks: readonly string[];
  /** The council's tasks that may still be running, or waiting for a person. */
  openTasks: readonly string[];
  /** The verdicts of people that the council has yet to hear. */
  untaught: readonly EventOf<'rated'>[];
  /** The revision that the backlog was last told of. */
  told: number;
}

/** The council's tasks for items run here, and no other council carries them on. */
export const VENUE = 'work';

export function branchOf(id: string): string {
  return `formicary/${id}`;
}

export function attemptRef(taskId: string, number: number): string {
  return `refs/formicary/${taskId}/attempt-${number}`;
}

export function draftRef(taskId: string, number: number): string {
  return `${attemptRef(taskId, number)}-unfinished`;
}

export function isOver({ state }: Item): boolean {
  return state === 'merged' || state === 'dropped';
}

export function checkOf({ checks }: Item, commit: string | undefined): EventOf<'checked'> | undefined {
  return checks.findLast((check) => check.commit === commit);
}

/** The attempt that a person would look at: the delivered one, unless a later one waits for them. */
export function attemptInView(item: Item): Attempt | undefined {
  const delivered = item.branch && item.state !== 'stuck' && item.deliveries.at(-1);
  return item.attempts.findLast(({ commit }) => !delivered || commit === delivered.commit);
}

/** What a person should know before merging, beyond that the check and the reviewers passed it. */
export function flagsOf(item: Item, commit = attemptInView(item)?.commit): Findings['flags'] {
  const unseen = item.reviews.flatMap((review) => (review.commit === commit ? review.unseen : []));
  const flags = [...(checkOf(item, commit)?.flags ?? [])];

  if (unseen.length > 0) {
    const files = [...new Set(unseen)].join(', ');
    flags.push({
      code: 'diff_cut',
      text: `The diff was cut for reviewers, who did not see all of ${files}.`,
    });
  }
  const overruled = item.deliveries.find((delivery) => delivery.commit === commit)?.overruled;
  return overruled ? [...flags, { code: 'overruled', text: overruled }] : flags;
}

/** Missing where a cost is unknown. */
export function totalUsd(costs: readonly Cost[]): number | undefined {
  if (costs.some(({ usd }) => usd === undefined)) return undefined;
  return Math.round(costs.reduce((sum, { usd = 0 }) => sum + usd, 0) * 1e9) / 1e9;
}
