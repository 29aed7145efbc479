/** Joins pulse's import to GitHub, which pulse does not know. */

import { MINUTE_MS } from '../base/time.js';
import { githubIssues, type IssueOptions } from '../forges/github-issues.js';
import { fingerprint } from '../pulse/artifacts/files.js';
import type { Reading } from '../pulse/import/incoming.js';
import { readIssues } from '../pulse/import/sources.js';
import { openPulse } from '../pulse/pulse.js';
import type { Project } from '../system/locate.js';

const USUAL_LABEL = 'formicary';

/** Every issue. Those that someone with write access has given `label` become items, and the others ideas. */
export async function readGithub(options: IssueOptions, label = USUAL_LABEL): Promise<Reading> {
  const github = githubIssues(options);
  return readIssues(await github.list(), { label, whyNotTrusted: github.whyNotTrusted });
}

interface FollowOptions {
  signal?: AbortSignal;
  /** Hears of each new item, and of each issue that stays out. */
  tell?: (line: string) => void;
  /** GitHub is asked no more often. */
  everyMs?: number;
}

/** Each call imports the issues that bear the label. Where none has changed, it costs one listing and writes nothing. */
export function followLabel(
  { root }: Project,
  label: string,
  { signal, tell, everyMs = MINUTE_MS }: FollowOptions = {},
): () => Promise<void> {
  const github = githubIssues({ root, signal });
  let askedAt = Number.NEGATIVE_INFINITY;
  let imported: string | undefined;

  return async () => {
    if (performance.now() - askedAt < everyMs) return;
    askedAt = performance.now();

    const issues = await github.list(label);
    const print = fingerprint(JSON.stringify(issues));
    if (print === imported) return;

    // It is the person who labelled an issue that accepts it, whoever runs this.
    const pulse = await openPulse({ dir: root, agent: false });
    const { added, errors, warnings } = await pulse.import(
      readIssues(issues, { label, whyNotTrusted: github.whyNotTrusted }),
    );
    imported = print;

    for (const { id, source } of added) tell?.(`${id} comes from ${source}.`);
    for (const { place, message } of [...errors, ...warnings]) tell?.(`${place}: ${message}`);
  };
}
