import type { Git } from '../../system/git.js';

/** One command that the check really ran. */
export interface CheckRun {
  /** What it was for, in a person's words: "tests", "main's tests on this code". */
  name: string;
  command: string;
  /** The commit whose files it ran on. */
  commit: string;
  ok: boolean;
  /** How it ended, with the end of its output. */
  failure?: string;
  /** Failing is the good result of this run, as when a test was made to fail. */
  shouldFail?: boolean;
}

/** An objection rejects an attempt. A flag is put before reviewers and the person. */
export interface Finding {
  /** Short and stable, such as `protected_files`. An approval waives an objection by it. */
  code: string;
  text: string;
  /** The part of the diff that it is about. */
  hunks?: string;
  /** A flag that somebody must look at: with no reviewer, the item waits for a person. */
  needsReview?: boolean;
}

export interface Findings {
  runs: CheckRun[];
  objections: Finding[];
  flags: Finding[];
}

/** The change under the check. */
export interface Subject {
  /** At the top of the project's repository, which has both commits. Only objects may be written there. */
  git: Git;
  /** The project's folder within the repository, with a closing slash, or empty. */
  prefix: string;
  base: string;
  commit: string;
  /** The files that the item lists, from the project's folder. */
  namedFiles: readonly string[];
  /** `work.protect`, if the settings have it. */
  protect: readonly string[] | undefined;
  /** The command lines that build and test a change, as shell text. They run in the project's folder. */
  testCommands: readonly string[];
  /** The item's id, if a test command selects the item's own tests by it. */
  selector?: string | undefined;
  /** The words of the reviewers' command lines, which run in a copy of the change. */
  reviewWords: readonly string[];
  /** Runs the test commands on a newly prepared copy of any commit, until one fails. Returns the last that ran. */
  test(name: string, commit: string, shouldFail: boolean): Promise<CheckRun>;
}
