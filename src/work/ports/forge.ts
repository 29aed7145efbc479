export interface PullRequest {
  url: string;
}

export interface Proposal {
  /** Pushed already, to the remote that the forge was made for. */
  branch: string;
  /** Main's name on the remote, or the pushed branch that this one is stacked on. */
  base: string;
  title: string;
  body: string;
}

/** A review, a comment or a red CI run, by someone or something that may ask for changes. */
export interface Remark {
  /** The same each time it is read, so that it is carried out once. */
  key: string;
  kind: 'comment' | 'ci';
  by: string;
  /** A comment on a line starts with its file and line. */
  text: string;
}

export type PullRequestState =
  /** Remarks are oldest first. They leave out strangers, bots, bare approvals, and CI runs of earlier commits. */
  | { kind: 'open'; head: string; remarks: Remark[] }
  | { kind: 'merged'; commit: string; by?: string }
  | { kind: 'closed' };

/** Where pull requests live. A forge that cannot be reached or refuses throws a `FormicaryError` with its words. */
export interface Forge {
  /** Why no pull request could be opened, if that shows beforehand. */
  whyUnavailable(): Promise<string | undefined>;
  /** Opens the branch's pull request, or brings the open one's title, body and base up to date. */
  propose(proposal: Proposal): Promise<PullRequest>;
  read(pullRequest: PullRequest): Promise<PullRequestState>;
  /** Merges it only if its head is still `head`. Returns the commit on main, or nothing if the forge has queued it. */
  merge(pullRequest: PullRequest, head: string): Promise<string | undefined>;
  /** One that is closed or merged already stays so. */
  close(pullRequest: PullRequest): Promise<void>;
}
