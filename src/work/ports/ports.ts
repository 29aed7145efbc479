import type { Agent } from '../../council/agent.js';
import type { Council } from '../../council/council.js';
import type { CheckRequest, CouncilOptions } from '../../council/options.js';
import type { CheckRun, Findings } from '../check/findings.js';
import type { Items } from '../items.js';
import type { Backlog } from './backlog.js';
import type { Forge } from './forge.js';
import type { Repository } from './repository.js';

/** All that `work` is handed. */
export interface Ports {
  items: Items;
  backlog: Backlog;
  repository: Repository;
  forge: Forge;
  workspaces: Workspaces;
  checker: Checker;
  team: Team;
  /** The line by which a commit on main finishes an item. */
  trailerOf(id: string): string;
  /** Takes secrets out of what an agent or a command has printed. */
  mask(text: string): string;
  /** The names of the known secrets whose values a change adds. */
  secretsIn(from: string, to: string): Promise<string[]>;
  now(): number;
  /** A few letters and digits that tell one task of an item from its others. */
  randomName(): string;
  /** Tells whoever is watching. */
  note(text: string): void;
}

export interface Member {
  id: string;
  leads: boolean;
  reviews: boolean;
  /** What one attempt or review usually costs, if the settings say. */
  costUsd?: number;
  reportsCost: boolean;
}

/** The agents that work on items, and their council. */
export interface Team {
  members: readonly Member[];
  /** The skill that a leader needs. */
  capability: string;
  maxAttempts: number;
  /** Whether each reviewer holds a veto. */
  needsAllReviewers: boolean;
  /** Starts the agent in a workspace, and ends all that it started afterwards. */
  withAgent<Result>(
    id: string,
    workspace: Workspace,
    use: (agent: Agent) => Promise<Result>,
  ): Promise<Result>;
  /** The agents as they bid, argue and vote. They are in no workspace, so they must not be asked to work. */
  agents(): Promise<Agent[]>;
  openCouncil(options: CouncilSetup): Promise<Council>;
}

export interface CouncilSetup extends Pick<CouncilOptions, 'agents' | 'check' | 'onEvent'> {
  leaders?: readonly string[];
  maxAttempts?: number;
  /** A person has stood in for the quorum. */
  skipsReviews?: boolean;
}

/** A repository of its own, outside the project, for one attempt, check or review. */
export interface Workspace {
  folder: string;
  /** The project's folder within it. */
  root: string;
}

export interface Snapshot {
  tree: string;
  /** The submodules that were edited. The tree holds them as plain files. */
  submodules: string[];
}

export interface AttemptPlace {
  item: string;
  /** Where its HEAD is. */
  head: string;
  /** The tree that it holds at first. What differs from `head` shows as uncommitted edits. */
  files: string;
  /** However the attempt ends, its edits become the item's draft: a commit on `parent`, under `ref`. */
  draft: { ref: string; parent: string };
  signal: AbortSignal;
}

export interface Workspaces {
  /** Lends a workspace that is thrown away afterwards. With `prepare`, a set-up that fails throws `setup_failed`. */
  lend<Result>(
    commit: string,
    options: { prepare: boolean; isMain?: boolean; signal: AbortSignal },
    use: (workspace: Workspace, snapshot: () => Promise<Snapshot>) => Promise<Result>,
  ): Promise<Result>;
  /**
   * Lends a prepared one. Unless `use` resolves, its edits are kept as the draft. In a cluster they are also shared
   * as the draft every few seconds, and a last time by `share`, so that they outlast this machine.
   */
  lendForAttempt<Result>(
    place: AttemptPlace,
    use: (
      workspace: Workspace,
      snapshot: () => Promise<Snapshot>,
      share?: () => Promise<void>,
    ) => Promise<Result>,
  ): Promise<Result>;
  /** Removes what dead processes left, and keeps its edits as drafts. */
  sweep(): Promise<void>;
}

export interface Change {
  id: string;
  base: string;
  commit: string;
  /** The files that it may change though they are protected: as the item lists them, and as a person has edited them. */
  listed: readonly string[];
  handEdited: readonly string[];
  /** The objections that a person has waived, by their codes. */
  waived: readonly string[];
  request?: CheckRequest;
  signal: AbortSignal;
}

export interface Checker {
  /** The whole check. It ends at the first objection that is not waived, and throws if it cannot be run. */
  check(change: Change): Promise<Findings>;
  /** The build, and the tests of each of `ids`, until one fails. */
  run(ids: readonly string[], commit: string, signal: AbortSignal): Promise<CheckRun[]>;
}
