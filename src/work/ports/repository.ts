export interface Refs {
  /** Where work starts and lands: the remote's main branch if there is one, as last fetched. */
  main: { name: string; branch: string; commit: string };
  /** The tips of the items' branches here, and on the remote, by item. */
  branches: ReadonlyMap<string, string>;
  pushed: ReadonlyMap<string, string>;
}

export interface Combined {
  /** It holds conflict markers in `conflicts`. */
  tree: string;
  conflicts: string[];
}

export type Landing =
  /** `note` says what a person has to do to see it in their checkout. */
  { kind: 'landed'; note?: string } | { kind: 'main moved' } | { kind: 'refused'; why: string };

/** The project's git repository and its remote. Nothing here overwrites a person's commits or uncommitted edits. */
export interface Repository {
  /** Fetches main and the items' branches. False if the remote did not answer. */
  fetch(): Promise<boolean>;
  refs(): Promise<Refs>;

  mergeBase(one: string, other: string): Promise<string | undefined>;
  /** The first parent. */
  parentOf(commit: string): Promise<string>;
  /** Whether any branch holds the commit. */
  isOnBranch(commit: string): Promise<boolean>;
  /** From the top of the repository. A renamed file counts under both names. */
  changedFiles(from: string, to: string): Promise<string[]>;
  /** One patch a file. */
  diff(from: string, to: string): Promise<{ file: string; patch: string; isGenerated: boolean }[]>;
  /** Those of `files` that hold conflict markers in the commit. */
  unresolved(commit: string, files: readonly string[]): Promise<string[]>;

  /** The three-way merge of two commits. It changes no ref. */
  combine(base: string, ours: string, theirs: string): Promise<Combined>;
  /** Signed where git is set to sign, unless it `isScratch` and so reaches no branch. */
  commit(parts: {
    tree: string;
    parents: readonly string[];
    message: string;
    isScratch?: boolean;
  }): Promise<string>;
  keep(ref: string, commit: string): Promise<void>;

  /** Moves an item's branch if it is still at `from`, and a checkout of it along. Says why not, otherwise. */
  moveBranch(id: string, from: string | undefined, to: string): Promise<string | undefined>;
  /** Never by force, except over `replacing`, which must be a commit of ours. Throws if it is refused. */
  push(id: string, commit: string, replacing?: string): Promise<void>;
  /** Fast-forwards main from `from` to `to`, on the remote if main is there. */
  land(from: string, to: string): Promise<Landing>;
  /** Fast-forwards the local main to the remote's. Says why not, otherwise. */
  catchUp(): Promise<string | undefined>;
}

export async function contains(repository: Repository, commit: string, ancestor: string): Promise<boolean> {
  return commit === ancestor || (await repository.mergeBase(commit, ancestor)) === ancestor;
}
