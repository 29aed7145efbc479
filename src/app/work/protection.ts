import { commandSettingsOf } from '../../agents/settings.js';
import { changedFiles } from './commits.js';
import type { Job } from './jobs.js';
import { type Site, workspaceFor } from './site.js';

/** What steers the team, the reviewers' hosts and CI. Adding such a file does as much as changing one. */
const RULE_FILES = [
  'formicary.yaml',
  '_devprocess/context/**',
  '**/AGENTS*.md',
  '**/CLAUDE*.md',
  '**/GEMINI.md',
  '.agents/**',
  '.claude/**',
  '.codex/**',
  '.gemini/**',
  '.mcp.json',
  '.github/workflows/**',
];

const NOT_ADDED = '--diff-filter=a';

/** The protected files that a commit touches. An item lifts the protection of a file that it names in full. */
export async function protectedChanges(site: Site, { base, item }: Job, commit: string): Promise<string[]> {
  const changed = (...selection: string[]) =>
    changedFiles(site.git, base, commit, '--relative', ...selection);
  const globs = (patterns: readonly string[]) => ['--', ...patterns.map((each) => `:(glob,icase)${each}`)];

  const judges = new Set(wordsOfJudges(site, item.id).map(withoutDot));
  const touched = [
    ...(await changed(...globs(RULE_FILES))),
    ...(site.work.protect.length > 0 ? await changed(NOT_ADDED, ...globs(site.work.protect)) : []),
    ...(await changed(NOT_ADDED)).filter((file) => judges.has(file)),
  ];

  const named = item.files.map(withoutDot);
  return [...new Set(touched)].filter((file) => !named.includes(file));
}

/** A script that tests, checks or reviews is run from the worktree, so the attempt must not have a say in it. */
function wordsOfJudges(site: Site, item: string): string[] {
  const { check = [], agents } = site.settings;
  const checks = Array.isArray(check)
    ? [check]
    : [check.default ?? [], ...Object.values(check.overrides ?? {})];

  const reviews = agents.map(({ command = [] }) => {
    const { run, review } = commandSettingsOf(command);
    return review === true ? run : review || [];
  });
  const test = workspaceFor(site, item).settings.test ?? '';

  return [...checks.flat(), ...reviews.flat(), ...test.split(/[\s'";&|]+/)];
}

function withoutDot(path: string): string {
  return path.replace(/^\.\//, '');
}
