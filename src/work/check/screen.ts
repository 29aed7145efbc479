import { posix } from 'node:path';
import type { Finding, Findings, Subject } from './findings.js';
import { hasTestName, isRuleFile, isStray } from './names.js';
import { type ChangedFile, changedFiles } from './objects.js';

const MOST_NAMES = 20;

/** What shows in a change without running anything. An item may do as it likes with a file that it names in full. */
export async function screenChange(subject: Subject): Promise<Findings> {
  const { prefix, namedFiles, reviewWords } = subject;
  const fromTop = (paths: readonly string[]) => new Set(paths.map((path) => posix.join(prefix, path)));

  const named = fromTop(namedFiles);
  const changes = (await changedFiles(subject)).filter(({ path }) => !named.has(path));

  // A reviewer's script is run from a copy of the change, so the change must have no say in it.
  const reviewScripts = fromTop(reviewWords.flatMap((word) => [word, ...word.split(/[\s'";&|=]+/)]));
  const listed = await listedAsProtected(subject);
  const isProtected = ({ path, before }: ChangedFile) =>
    isRuleFile(path) || (before !== undefined && (listed.has(path) || reviewScripts.has(path)));

  const contents = new Set(changes.map(({ after }) => after?.id));
  const isLostTest = ({ path, before, after }: ChangedFile) =>
    !after && hasTestName(path) && !contents.has(before?.id);

  function finding(code: string, applies: (file: ChangedFile) => boolean, say: (names: string) => string) {
    const paths = changes.filter(applies).map(({ path }) => path);
    return paths.length > 0 ? [{ code, text: say(namesOf(paths, prefix)) } satisfies Finding] : [];
  }

  return {
    runs: [],
    objections: finding(
      'protected_files',
      isProtected,
      (names) => `It changed protected files: ${names}. They must stay as they are.`,
    ),
    flags: [
      ...finding(
        'stray_files',
        ({ path, before }) => !before && isStray(path),
        (names) => `It added files that look left over: ${names}.`,
      ),
      ...finding('deleted_tests', isLostTest, (names) => `It deleted tests: ${names}.`),
      ...finding(
        'outside_project',
        (file) => !file.path.startsWith(prefix) && !isProtected(file),
        (names) => `It changed files outside the project's folder, which its tests may not cover: ${names}.`,
      ),
    ],
  };
}

/** Paths as someone in the project's folder would write them. */
export function namesOf(paths: readonly string[], prefix: string): string {
  const names = paths.slice(0, MOST_NAMES).map((path) => posix.relative(`/${prefix}`, `/${path}`));
  const more = paths.length - names.length;
  return `${names.join(', ')}${more > 0 ? ` and ${more} more` : ''}`;
}

/** The changed files that `work.protect` matches. Its globs are git's, and start in the project's folder. */
async function listedAsProtected({ git, prefix, base, commit, protect = [] }: Subject): Promise<Set<string>> {
  if (protect.length === 0) return new Set();

  const folder = prefix.replace(/[*?[\\]/g, '\\$&');
  const globs = protect.map((glob) => `:(glob,icase)${folder}${glob}`);
  const names = await git.run(['diff-tree', '-r', '-z', '--name-only', base, commit, '--', ...globs]);
  return new Set(names.split('\0'));
}
