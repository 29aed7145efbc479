/** An entry of the team's backlog, as main and the team's claims have it. */
export interface BacklogItem {
  id: string;
  title: string;
  priority?: string;
  /** Its priority as a number. Lower is more urgent. */
  rank: number;
  /** Paths or globs that the work is expected to touch. */
  files: string[];
  /** The unfinished items that it depends on. */
  waitingFor: string[];
  /** `open` may be started. `closed` has ended without being done. */
  status: 'open' | 'in progress' | 'in review' | 'on hold' | 'done' | 'closed';
  /** A decision record or an epic is listed, and is never worked on. */
  isWork: boolean;
  /** Why an open item must not be started, such as "its spec is still the template". */
  whyNot?: string;
  /** Someone's `work` dropped its change, so it starts again only when a person names it. */
  wasDropped: boolean;
  /** `isOurs` only where `work` claimed it in this very clone, or in its cluster. */
  claim?: { by: string; isOurs: boolean };
  /** The newest commit on main that finished it, by its trailer, a squash or a rebase. */
  landed?: string;
  /** The commit on main that undid `landed`. */
  reverted?: { commit: string; message: string };
  /** The address of the issue that it came from, which its pull request closes. */
  issueUrl?: string;
}

export type ClaimAnswer =
  | { kind: 'won' }
  | { kind: 'lost'; why: string }
  /** The remote did not answer, so a teammate may hold it too. No claim is left behind. */
  | { kind: 'unconfirmed' };

/** What the team is told of an item. Telling it the same again changes nothing. */
export type Standing =
  /** It stays claimed, and shows on the board, the digest and the agenda until the next claim or standing. */
  | { state: 'asking' | 'stuck' | 'paused'; text: string }
  /** The claim ends, and the handoff is logged once for each commit. `base` is where the change starts. */
  | {
      state: 'in review';
      branch: string;
      base: string;
      commit: string;
      account: string;
      pullRequest?: string;
    }
  /** It is done, even where main's history does not show that. */
  | { state: 'merged'; commit: string }
  /** The claim ends, and an item that was in review is open again. A finished or closed one stays so. */
  | { state: 'dropped' | 'released' };

/** What `work` needs of a backlog. It acts under a name of its own, never as the person or an agent. */
export interface Backlog {
  /** Learns what the team has recorded. False if the remote did not answer. */
  refresh(): Promise<boolean>;
  /** Every item once, with no network. None where there is no backlog yet. */
  items(): Promise<BacklogItem[]>;
  /** The id as the backlog spells it. Throws `no_such_item`. */
  resolve(mention: string): Promise<string>;
  /** Makes an accepted item of a person's words, and a backlog if there is none. Returns its id, or that of the unfinished item with these very words. */
  add(text: string): Promise<string>;
  /** Markdown that starts with `# <id>: <title>`: the item's whole text and criteria, and every decision in force. */
  brief(id: string): Promise<string>;
  /** What is wrong with the coverage of the item's criteria by the tests in the project folder `root`. */
  uncovered(id: string, root: string): Promise<string[]>;
  /** Takes an open item, renews our own claim, or takes an item in review back into work. */
  claim(id: string): Promise<ClaimAnswer>;
  /** False if only this clone has it so far. */
  tell(id: string, standing: Standing): Promise<boolean>;
}
