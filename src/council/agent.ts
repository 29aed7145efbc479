import type { Subtask, Task } from './task.js';

type Answer<Reply> = Reply | Promise<Reply>;

/**
 * A member of a council. Replies are validated: one that is late, malformed or thrown is recorded and
 * costs the agent that turn alone. A method that is left out is never waited for.
 */
export interface Agent {
  id: string;
  /** The capabilities that it is good at. */
  skills: string[];
  /** Its own deadlines, where the policy's do not suit it. */
  timeoutsMs?: Partial<Timeouts>;
  /** What an attempt usually costs, for an agent that does not bid. A budget also sets this aside for its review. */
  costUsd?: number;
  /** It answers a repeated idempotency key with the first result, so asking again after a crash costs no more. */
  actsOnce?: boolean;

  /** Returns nothing to abstain. Without this method, the agent bids for its skills on its record. */
  bid?(request: BidRequest): Answer<Bid | undefined>;
  argue?(request: ArgueRequest): Answer<Argument>;
  vote?(request: VoteRequest): Answer<Vote | undefined>;
  /** May be called again after a crash, with the same idempotency key. */
  execute(request: ExecuteRequest): Answer<Result>;
  review?(request: ReviewRequest): Answer<Review>;
  /** Splits a task that has no subtasks. Asked only of the policy's planner. */
  plan?(request: PlanRequest): Answer<Plan>;
  /** The tools that it works with, so that trails can hint at them. */
  listTools?(): Answer<Tool[]>;
}

export interface Timeouts {
  bid: number;
  /** For each of `plan`, `argue` and `vote`. */
  negotiate: number;
  execute: number;
  review: number;
}

export interface BidRequest {
  task: Task;
  /** Aborted at the deadline, on cancellation, and when the council closes. */
  signal: AbortSignal;
  /** The most that answering may cost. An agent that can meter itself stops there, with `reachedLimit`. */
  limitUsd?: number;
  /** Takes what the agent says, does and spends, as it happens. */
  onEvent?(event: AgentEvent): void;
}

export type AgentEvent =
  | { kind: 'text'; text: string }
  /** `detail` is one line, such as the command or the file. */
  | { kind: 'tool'; name: string; detail?: string }
  /** The total so far for this request, not an increment. */
  | { kind: 'usage'; costUsd?: number; tokens?: number; isEstimate?: boolean }
  | { kind: 'fault'; fault: ProviderFault };

/** The agent's provider would not serve it. That says nothing of the agent, and it passes. */
export interface ProviderFault {
  kind: 'usage_limit' | 'rate_limit' | 'unavailable' | 'unauthorized';
  /** When the provider will serve again, in milliseconds since 1970, if it said. */
  resetsAt?: number;
}

/** What an agent declares of itself, so that nobody has to infer it from how it is reached. */
export interface Abilities {
  /** It changes files in the folder that it is started in. */
  edits: boolean;
  reviews: boolean;
  /** Each of its answers has a cost in dollars. */
  reportsCost: boolean;
  /** It can go on with an earlier conversation. */
  resumes: boolean;
}

export interface PlanRequest extends BidRequest {
  /** The skills that the members have between them. */
  capabilities: string[];
}

export interface VoteRequest extends BidRequest {
  subtask: Subtask;
  positions: Position[];
}

/** `positions` are those so far. On the conflict path an agent is asked a second time. */
export type ArgueRequest = VoteRequest;

export interface ExecuteRequest extends BidRequest {
  subtask: Subtask;
  /** From 1. */
  attempt: number;
  hint?: string;
  /** The committed outputs of the subtasks that this one depends on, by their ids. */
  inputs: Record<string, unknown>;
  /** Why the earlier attempts were rejected. */
  feedback: string[];
  /** One per task, subtask and attempt. */
  idempotencyKey: string;
  /** The `conversation` of an earlier result of this agent, to go on from if it can. */
  conversation?: string;
}

export interface ReviewRequest extends BidRequest {
  subtask: Subtask;
  attempt: number;
  inputs: Record<string, unknown>;
  output: unknown;
}

/** A figure that is left out is unknown, not zero. */
export interface Spent {
  costUsd?: number;
  tokens?: number;
}

interface Reply {
  /** What it cost to make this reply. */
  spent?: Spent;
}

export interface Bid extends Reply {
  /** The chance of an accepted result, in [0, 1]. */
  confidence: number;
  /** Ids of the subtasks that it claims. None is an abstention. */
  subtasks: string[];
  reasoning?: string;
  /** Estimates for one attempt at one subtask. */
  costUsd?: number;
  tokens?: number;
  ms?: number;
}

export interface Evidence {
  type: 'performance' | 'resource' | 'schema' | 'latency' | 'historical' | 'external';
  /** How well it speaks for the position, in [0, 1]. */
  value: number;
  source: string;
  /** In [0, 1]. */
  uncertainty?: number;
}

export interface Argument extends Reply {
  text: string;
  evidence?: Evidence[];
  /** Ids of the agents whose positions it attacks or supports. */
  attacks?: string[];
  supports?: string[];
}

/** A contender's case, as the others see it. */
export interface Position {
  agent: string;
  /** Its latest argument, or the reasoning of its bid. */
  text: string;
  /** Its bid. A question has none. */
  confidence?: number;
  costUsd?: number;
  evidence: Evidence[];
  attacks: string[];
  supports: string[];
}

export interface Vote extends Reply {
  /** A contender's id. Left out, the vote abstains. */
  for?: string;
  reason?: string;
}

export interface Call {
  capability: string;
  ok: boolean;
  /** Only the names are kept. */
  args?: Record<string, unknown>;
}

export interface Result extends Spent {
  /** Anything that JSON can hold. */
  output: unknown;
  calls?: Call[];
  /** Names the conversation, for an agent that can resume it. */
  conversation?: string;
}

export interface Review extends Reply {
  approved: boolean;
  reason?: string;
}

export interface Plan extends Reply {
  subtasks: { id: string; capability: string; description?: string; dependsOn?: string[] }[];
}

export interface Tool {
  id: string;
  kind: 'tool' | 'mcp' | 'skill' | 'agent';
  description: string;
  inputSchema?: Record<string, unknown>;
}

export interface FailureDetails extends Spent {
  /** A logged-out CLI, a denied permission or a rate limit: reported, at no cost to reputation. */
  setupFault?: boolean;
  /** With `setupFault`, where it was the provider's. */
  fault?: ProviderFault;
  /** It was stopped at the request's `limitUsd`. */
  reachedLimit?: boolean;
  /** The message is a question that a person must answer first. The task escalates, and nobody is blamed. */
  isQuestion?: boolean;
  calls?: Call[];
}

/** Throw this from any method to say what a failure cost, or that the set-up was at fault. */
export class AgentFailure extends Error {
  override readonly name = 'AgentFailure';
  readonly details: FailureDetails;

  constructor(message: string, details: FailureDetails = {}) {
    super(message);
    this.details = details;
  }
}
