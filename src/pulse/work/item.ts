import type { Status } from '../artifacts/statuses.js';
import type { Claim } from './leases.js';
import type { Halt } from './reports.js';

/** A backlog item or a decision record. */
export interface Listing {
  id: string;
  /** epic, feature, fix, improvement, bug, task, adr or item. */
  type: string;
  title: string;
  status: Status;
  /** Where it is listed, relative to the root. An item that awaits `sync` points at the backlog's first line. */
  file: string;
  line: number;
}

/** A listing with its planning, its holder and how far its work has come. */
export interface Item extends Listing {
  priority?: string;
  outcome?: string;
  epic?: string;
  dependsOn: string[];
  /** Those of `dependsOn` that are not finished. */
  waitingFor: string[];
  /** Paths or globs that the work is expected to touch. */
  files: string[];
  /** The item's own file. */
  spec?: string;
  claim?: Claim;
  /** Why the work on it has stopped for now. */
  halt?: Halt;
  inReviewSince?: string;
  /** Of the change that was last put in review. */
  branch?: string;
  pullRequest?: string;
  /** The address or path of what it was made from. */
  source?: string;
  /** Whether a change to it is still missing from the backlog file. */
  unsynced: boolean;
}

export function matching<Listed extends { type: string; status: string }>(
  listed: Listed[],
  wanted: { type?: string; status?: string },
): Listed[] {
  return listed.filter(
    ({ type, status }) => (wanted.type ?? type) === type && (wanted.status ?? status) === status,
  );
}
