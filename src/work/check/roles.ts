import { posix } from 'node:path';
import type { Subject } from './findings.js';
import { withTestsOf } from './inline-tests.js';
import { isManifest, withProductOf } from './manifests.js';
import * as names from './names.js';
import { type ChangedFile, type Content, changedFiles, filesIn, readTexts } from './objects.js';
import { type Reach, reachOf } from './reach.js';

/**
 * - `code`: what is judged.
 * - `test`: a test, or what tests read.
 * - `setting`: a runner, a manifest or a tool's configuration.
 * - `unsure`: there are signs both ways, so the check tries it both ways.
 */
export type Role = 'code' | 'test' | 'setting' | 'unsure';

export interface SortedFile extends ChangedFile {
  role: Role;
  /** The texts of a source file or manifest. Those of any other file are empty. */
  oldText: string;
  newText: string;
  /** For a file that holds both code and tests or settings: each side's code with the other side's rest. */
  mixed?: { newCode: Content; oldCode: Content };
}

/** Each costs a search of the repository. */
const MOST_DATA_FILES = 20;

const TEST_LIBRARY =
  /(node:test|bun:test|vitest|@jest\/globals|@playwright\/test|mocha|ava|tape?|uvu|chai|expect|should|supertest)/
    .source;
const importOf = (name: string) => String.raw`(from|require\(|import) *['"]${name}(/[\w/]+)?['"]`;

const IS_TEST = new RegExp(
  [
    importOf(TEST_LIBRARY),
    String.raw`^(describe|it|test)\(['"\x60]`,
    String.raw`^(import|from) (pytest|unittest|hypothesis)\b`,
  ].join('|'),
  'm',
);
/** A product may assert too. */
const ASSERTS = new RegExp(String.raw`${importOf('(node:)?assert')}|^assert\b|^(import |\t)"testing"`, 'm');

/** A test's declaration or an assertion, in any language. */
export const EXPECTS =
  /\bassert|(?<![\w.])(expect|it|test|def test\w*|func Test\w*|t\.\w+)[(.]|#\[test\]|>>> /g;

export const readsLikeTest = (text: string) => IS_TEST.test(text) || ASSERTS.test(text);

/** Tells the changed files apart by their names, by what the test commands reach, and by what they import. */
export async function sortChange(subject: Subject): Promise<{ files: SortedFile[]; reach: Reach }> {
  const changes = await changedFiles(subject);
  const reach = await reachOf(subject, changes);
  const readable = changes.filter(({ path }) => names.isSource(path) || isManifest(path));
  const texts = await readTexts(
    subject.git,
    readable.flatMap(({ before, after }) => [before?.id ?? [], after?.id ?? []].flat()),
  );

  const files = changes.map((change): SortedFile => {
    const [oldText = '', newText = ''] = [change.before, change.after].map((each) =>
      texts.get(each?.id ?? ''),
    );
    // Main's text decides, or an attempt could have its code taken for a test by adding an import.
    const role = roleOf(change, change.before ? oldText : newText, reach, subject.prefix);
    return { ...change, role, oldText, newText };
  });

  await keepNewPackagesWhole(subject, files);
  await findTestData(subject, files, reach);
  const runsExamples = await runsPythonExamples(subject, files);

  for (const file of files) {
    if (file.role === 'setting' && isManifest(file.path)) splitManifest(file);
    if (file.role === 'code' && (runsExamples || !file.path.endsWith('.py'))) splitSource(file);
  }
  return { files, reach };
}

/** A path from the project's folder if it lies there, since the names of the folders above say nothing. */
export function localPath(path: string, prefix: string): string {
  return path.startsWith(prefix) ? path.slice(prefix.length) : path;
}

function roleOf({ path, before }: ChangedFile, text: string, reach: Reach, prefix: string): Role {
  const local = localPath(path, prefix);
  const isProduct = names.looksLikeProduct(local);

  if (!names.isTestSupport(local) && (names.isToolSetting(local) || isManifest(local))) return 'setting';
  if (isNamedAsTest(local)) {
    // A product may have a `spec.go` or a `src/test-utils.js` of its own.
    const isApart = /(^|\/)__\w+__\//.test(local) || (names.isInTestFolder(local) && !isProduct);
    const saysIt = /test|\.spec\./i.test(posix.basename(local)) && text.search(EXPECTS) >= 0;
    if (isApart || saysIt || IS_TEST.test(text) || !before || !names.isSource(local)) return 'test';
    return reach.runners.has(path) ? 'setting' : 'unsure';
  }
  if (IS_TEST.test(text)) return isProduct ? 'unsure' : 'test';
  if (reach.runners.has(path)) return isProduct ? 'unsure' : 'setting';

  if (!before) {
    // A new module takes its folder out of `go test ./...`, and a new `pytest.py` is what `python -m pytest` runs.
    const module = /([^/]+?)(\/__(main|init)__)?\.py$/.exec(local)?.[1] ?? '';
    if (posix.basename(path) === 'go.mod' || reach.programs.has(module)) return 'setting';
  }
  if (isProduct || names.isProse(local)) return 'code';

  const folder = `${posix.dirname(path)}/`;
  const isBesideRunner = local.includes('/') && [...reach.runners].some((each) => each.startsWith(folder));
  const isReached = reach.started.has(path) || reach.suites.some((suite) => suite.test(path));
  return isReached || isBesideRunner || ASSERTS.test(text) || names.mayBeSetting(local) ? 'unsure' : 'code';
}

function isNamedAsTest(path: string): boolean {
  return names.hasTestName(path) || names.isInTestFolder(path) || names.isTestSupport(path);
}

/** Data that changes along with the code, and that only tests name, may be what they expect of that code. */
async function findTestData(
  { git, base, prefix }: Subject,
  files: SortedFile[],
  reach: Reach,
): Promise<void> {
  const code = files.filter(({ role }) => role === 'code');
  if (!code.some(({ path }) => names.isSource(path))) return;

  const data = code.filter(
    ({ path, before }) =>
      before && !names.isSource(path) && !names.listsDependencies(path) && !/\.(md|rst)$/.test(path),
  );
  const isTest = (path: string) =>
    isNamedAsTest(localPath(path, prefix)) || reach.runners.has(path) || reach.started.has(path);

  for (const file of data.slice(0, MOST_DATA_FILES)) {
    const found = await git.ask('grep', '-lzIF', '-e', posix.basename(file.path), base);
    const readers = (found?.split('\0') ?? [])
      .map((name) => name.slice(base.length + 1))
      .filter(names.isSource);
    if (readers.length > 0 && readers.every(isTest)) file.role = 'unsure';
  }
}

/** The settings in a folder that main does not have steer none of main's tests, and the new code needs them. */
async function keepNewPackagesWhole({ git, base, prefix }: Subject, files: SortedFile[]): Promise<void> {
  const folderOf = (path: string) => /^((?!\.|node_modules\/)[^/]+\/)*/.exec(path)?.[0] ?? '';
  const added = files.filter(
    ({ path, before, role }) =>
      !before &&
      (role === 'setting' || names.mayBeSetting(path)) &&
      !path.endsWith('.py') &&
      !prefix.startsWith(folderOf(path)) &&
      !names.isInTestFolder(localPath(path, prefix)),
  );
  if (added.length === 0) return;

  const onMain = [...(await filesIn(git, base)).keys()];
  for (const file of added) {
    const folder = folderOf(file.path);
    if (!onMain.some((path) => path.startsWith(folder))) file.role = 'code';
  }
}

/** Python runs the examples in docstrings only where a project asks for it. */
async function runsPythonExamples(subject: Subject, files: SortedFile[]): Promise<boolean> {
  const changesExamples = ({ path, oldText, newText }: SortedFile) =>
    path.endsWith('.py') && withTestsOf(path, newText, oldText) !== newText;
  if (!files.some(changesExamples)) return false;

  const asks = 'doctest-modules|-m doctest|import doctest';
  if (new RegExp(asks).test(subject.testCommands.join('\n'))) return true;
  return (await subject.git.attempt(['grep', '-qE', asks, subject.base])).ok;
}

function splitManifest(file: SortedFile): void {
  const { path, oldText, newText } = file;
  if (!file.after) return;

  const newCode = withProductOf(path, oldText, newText);
  if (newCode === newText) file.role = 'code';
  // The attempt's tests may need its new tools, so against main's code they keep the whole manifest.
  else file.mixed = { newCode: contentOf(file, newCode), oldCode: file.after };
}

function splitSource(file: SortedFile): void {
  const { path, before, after, oldText, newText } = file;

  const newCode = withTestsOf(path, newText, oldText);
  if (newCode === newText) return;

  file.role = 'test';
  file.mixed = {
    newCode: after ? contentOf(file, newCode) : before,
    oldCode: before && contentOf(file, withTestsOf(path, oldText, newText)),
  };
}

function contentOf({ before, after, oldText }: SortedFile, text: string): Content {
  return text === oldText ? before : { mode: after?.mode ?? '100644', text };
}
