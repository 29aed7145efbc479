import type { ProviderFault } from '../agent.js';

/** How one attempt turned out. A later entry for the same attempt takes its place. */
export interface AttemptEntry extends Subject {
  kind: 'outcome';
  /** In [0, 1]. */
  quality: number;
  /** The quorum and the check give a verdict; a person or a later report gives the truth. */
  source: 'verdict' | 'truth';
  /** Its place among the attempts that ran, where that differs from `attempt`. */
  round?: number;
  /** With a truth: whether the check and the quorum had accepted the work. */
  wasAccepted?: boolean;
  confidence?: number;
  quotedUsd?: number;
  costUsd?: number;
  tokens?: number;
  /** Another contender argued in its support. */
  endorsed: boolean;
}

/** A review or vote against the majority. A later entry for the same dissent takes its place. */
export interface Dissent extends Subject {
  kind: 'dissent';
  vindicated: boolean;
}

/** The agent's provider would not serve it. That says nothing of the agent, which rests. */
export interface FaultEntry extends Subject {
  kind: 'fault';
  fault: ProviderFault;
}

interface Subject {
  at: number;
  agent: string;
  capability: string;
  taskId: string;
  subtaskId: string;
  attempt: number;
}

export type LedgerEntry = AttemptEntry | Dissent | FaultEntry;

/** A quality from here up counts as a success. */
export const GOOD_ENOUGH = 0.5;

/** Stands for the confidence of an agent that states none. */
export const EVEN_ODDS = 0.5;

export function keyOf({ kind, agent, taskId, subtaskId, attempt }: LedgerEntry): string {
  return [kind, agent, taskId, subtaskId, attempt].join('\n');
}

/** A verdict is given once, so only these can take an earlier entry's place. */
export function maySupersede(entry: LedgerEntry): boolean {
  return entry.kind === 'dissent' || (entry.kind === 'outcome' && entry.source === 'truth');
}
