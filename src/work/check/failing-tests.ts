import { posix } from 'node:path';
import type { Subject } from './findings.js';
import { hasTestName, isInTestFolder, isTestSupport, isToolSetting, looksLikeProduct } from './names.js';
import { commitWith, filesIn, readTexts } from './objects.js';
import type { Reach } from './reach.js';
import { localPath, readsLikeTest } from './roles.js';

/** What a test that was made to fail says. */
export const MADE_TO_FAIL = 'made to fail by formicary';

/**
 * - `added`: one more test at the end of the file. It shows that tests are run and that their result counts.
 * - `at once`: the file fails as it loads. It works also where a command selects tests by name.
 */
export type Failure = 'added' | 'at once';

interface Language {
  files: RegExp;
  /** One more test, if the file declares tests and is no plain script. */
  test?(text: string, serial: number): string | false | undefined;
  /** Fails wherever it stands. */
  statement: string;
}

const THROW = `throw new Error('${MADE_TO_FAIL}');`;
const RAISE = `raise AssertionError('${MADE_TO_FAIL}')`;
const EXIT = `echo '${MADE_TO_FAIL}' >&2; exit 1`;

const LANGUAGES: Language[] = [
  {
    files: /\.[cm]?[jt]sx?$/,
    test(text) {
      const declare = /^\s*(it|test)\(/m.exec(text)?.[1];
      return declare && `;${declare}('fails', () => { ${THROW} });`;
    },
    statement: `;${THROW}`,
  },
  {
    files: /(?<!__init__)\.py$/,
    test: (text) =>
      /^\s*(async )?def test/m.test(text) &&
      `class TestMadeToFail(__import__('unittest').TestCase):\n    def test_fails(self):\n        ${RAISE}`,
    statement: RAISE,
  },
  {
    files: /_test\.go$/,
    test: (text, serial) =>
      text.includes('"testing"') &&
      `func TestMadeToFail${serial}(t *testing.T) { t.Fatal("${MADE_TO_FAIL}") }`,
    statement: MADE_TO_FAIL,
  },
  {
    files: /\.rs$/,
    test: () => `#[test]\nfn made_to_fail() {\n    panic!("${MADE_TO_FAIL}");\n}`,
    statement: `compile_error!("${MADE_TO_FAIL}");`,
  },
  { files: /\.bats$/, test: () => `@test "fails" { ${EXIT}; }`, statement: EXIT },
  { files: /\.(ba)?sh$/, statement: EXIT },
  { files: /\.rb$/, statement: `raise '${MADE_TO_FAIL}'` },
  // In other languages these words do not compile.
  { files: /\.(java|kt|cs|swift|c|cc|cpp|php|pl|t|exs)$/, statement: MADE_TO_FAIL },
];

const MOST_FILES = 200;

/**
 * `commit` with its tests made to fail, or undefined if none can be found. Many are changed, since nothing
 * says which of them a command runs.
 */
export async function withFailingTests(
  subject: Subject,
  reach: Reach,
  commit: string,
  failure: Failure,
): Promise<string | undefined> {
  const tests = await testsIn(subject, reach, commit);
  if (tests.length === 0) return undefined;

  // Where tests are declared, the other files are left alone: a helper that fails to load would fail the run even
  // if no test were run.
  const declared = tests.map(({ language, text }, serial) => language.test?.(text, serial));
  const hasDeclared = declared.some(Boolean);

  const edits = tests.map(({ path, mode, text, language: { statement } }, place) => {
    const failing =
      failure === 'at once'
        ? text.replace(/^(#!\/.*\n)?/, (shebang) => `${shebang}${statement}\n`)
        : `${text}\n${hasDeclared ? declared[place] || '' : statement}\n`;
    return [path, { mode, text: failing }] as const;
  });
  return commitWith(subject.git, commit, new Map(edits));
}

async function testsIn({ git, prefix, selector }: Subject, reach: Reach, commit: string) {
  /** Higher for a file that is likelier to be a test that runs. At 0, only its text can say that it is one. */
  function likelihood(path: string): number {
    const local = localPath(path, prefix);
    const isNamed = hasTestName(local) || isInTestFolder(local);
    const isReached = reach.runners.has(path) || reach.started.has(path);

    if (isNamed && (isReached || (selector && path.includes(selector)))) return 3;
    if (hasTestName(local)) return 2;
    return Number(isNamed || reach.suites.some((suite) => suite.test(path)));
  }

  const candidates = [...(await filesIn(git, commit))]
    .flatMap(([path, entry]) => {
      const language = LANGUAGES.find(({ files }) => files.test(posix.basename(path)));
      const local = localPath(path, prefix);
      const isInReach = path.startsWith(prefix) || reach.runners.has(path);
      if (!language || !isInReach || entry.mode === '120000') return [];
      if (isTestSupport(local) || isToolSetting(local)) return [];
      return [{ path, ...entry, language, local, likelihood: likelihood(path) }];
    })
    .sort((a, b) => b.likelihood - a.likelihood)
    .slice(0, MOST_FILES);

  const texts = await readTexts(
    git,
    candidates.map(({ id }) => id),
  );
  const files = candidates.map((file) => ({ ...file, text: texts.get(file.id) ?? '' }));
  const tests = files.filter(
    ({ likelihood, local, text }) =>
      likelihood > 0 || text.includes('#[test]') || (!looksLikeProduct(local) && readsLikeTest(text)),
  );

  // Where nothing else is a test, the script that the command starts is the test.
  return tests.length > 0 ? tests : files.filter(({ path }) => reach.runners.has(path));
}
