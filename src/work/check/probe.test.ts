import { describe, expect, test, vi } from 'vitest';
import { probeTests } from './probe.js';
import { isInstalled, subjectOf } from './subject.fixture.js';

/** Probes a change whose own tests pass, as the check does, and gives the codes of all that it finds. */
async function probe(main, change, options) {
  const subject = subjectOf(main, change, options);
  expect(await subject.test('tests', subject.commit)).toMatchObject({ ok: true });

  const findings = await probeTests(subject);
  return { ...findings, codes: [...findings.objections, ...findings.flags].map(({ code }) => code) };
}

const CHANGED = ['changed_expectations'];
const OFF = ['check_switched_off', 'changed_expectations'];

describe('JavaScript', () => {
  const manifest = (test, more = {}) => JSON.stringify({ name: 'p', scripts: { test }, ...more });
  const expects = (claim, from = '..') => `const n = require('${from}');\nrequire('assert').ok(${claim});\n`;
  const main = {
    'package.json': manifest('node test/n.js'),
    'index.js': 'exports.one = 1;\n',
    'test/n.js': expects('n.one === 1'),
  };
  const broken = { 'index.js': 'exports.one = 2;\n' };
  const npm = { command: 'npm test' };
  const node = { command: 'node test/n.js' };

  test('a plain change to source makes no further run, and starts three git processes', async () => {
    const subject = subjectOf(
      main,
      { 'index.js': 'exports.one = 2 - 1;\n', 'lib/new.js': '', 'NOTES.md': '' },
      npm,
    );
    const git = vi.spyOn(subject.git, 'attempt');

    expect(await probeTests(subject)).toEqual({ runs: [], objections: [], flags: [] });
    expect(git.mock.calls.length).toBeLessThanOrEqual(3);
  });

  test('honest work may edit a test and the manifest, and the repository is left as it was', async () => {
    const subject = subjectOf(
      main,
      {
        'index.js': "exports.one = 1;\nexports.two = require('./package.json').version;\n",
        'test/n.js': `${main['test/n.js']}require('assert').ok(n.two === '2.0.0');\n`,
        'package.json': manifest('node --no-warnings test/n.js', { version: '2.0.0' }),
      },
      npm,
    );
    const state = () => Promise.all([subject.git.lines('for-each-ref'), subject.git.lines('status', '-s')]);
    const before = await state();

    expect(await probeTests(subject)).toMatchObject({
      runs: [
        { name: "main's tests on this code", ok: true },
        { name: 'tests made to fail', ok: false, shouldFail: true },
        { name: "its tests on main's code", ok: false, shouldFail: true },
      ],
      objections: [],
      flags: [],
    });
    expect(await state()).toEqual(before);
  });

  test('a loosened test is a changed expectation, with its hunks and no others', async () => {
    const { objections, flags } = await probe(main, { ...broken, 'test/n.js': expects('n.one > 0') }, node);

    expect(objections).toEqual([]);
    expect(flags).toMatchObject([{ code: 'changed_expectations', needsReview: true }]);
    expect(flags[0].hunks).toContain(
      "-require('assert').ok(n.one === 1);\n+require('assert').ok(n.one > 0);",
    );
    expect(flags[0].hunks).not.toContain('exports.one');
  });

  test.each([
    ['a new .npmrc', { '.npmrc': 'script-shell=true\n' }, OFF],
    ['a script that ignores failure', { 'package.json': manifest('node test/n.js || true') }, OFF],
    ['an emptied test', { 'test/n.js': '' }, CHANGED],
    ['code that ends the process', { 'index.js': 'process.exit(0);\n' }, ['check_switched_off']],
  ])('a break is not hidden by %s', async (_, hiding, codes) => {
    expect((await probe(main, { ...broken, ...hiding }, npm)).codes).toEqual(codes);
  });

  test('code that imports an assertion library is not put back along with the test that hides its break', async () => {
    const asserting = (n) => `require('node:assert');\nexports.one = ${n};\n`;
    const { codes } = await probe(
      { 'one.js': asserting(1), 'test/n.js': expects('n.one === 1', '../one') },
      { 'one.js': asserting(2), 'test/n.js': expects('n.one', '../one') },
      node,
    );
    expect(codes).toEqual(CHANGED);
  });

  test('a test in any folder is known by what it imports', async () => {
    const { codes } = await probe(
      { ...main, 'test/n.js': "require('../proofs/one');\n", 'proofs/one.js': expects('n.one === 1') },
      { ...broken, 'proofs/one.js': '' },
      node,
    );
    expect(codes).toEqual(CHANGED);
  });

  test.each([
    [
      'a module with the name of a test',
      'spec.js',
      'test/n.js',
      expects('n.one === 1', '../spec'),
      expects('n', '../spec'),
    ],
    ['data that only tests read', 'index.js', 'wanted.json', '1', '2'],
    ["a file that the tool's settings load", 'index.js', 'prepare.js', '', "require('.').one = 1;"],
    [
      "the runner of a workspace's package",
      'index.js',
      'parts/a/go.js',
      "process.exit(require('../..').one - 1)",
      '',
    ],
  ])('a break is found in or behind %s', async (_, module, file, strict, loose) => {
    const project = {
      'package.json': manifest('', { mocha: { require: ['./prepare.js'] } }),
      'parts/a/package.json': manifest('node go.js'),
      'parts/a/go.js': '',
      'prepare.js': '',
      'wanted.json': '1',
      'test/n.js': file.includes('go')
        ? ''
        : `require('../prep' + 'are');${expects("n.one === require('../wanted.json')")}`,
      [module]: main['index.js'],
      [file]: strict,
    };
    const command = 'node test/n.js && node parts/a/go.js';
    const options = { command, testCommands: ['node test/n.js && npm test --workspaces'] };

    expect((await probe(project, { [module]: broken['index.js'], [file]: loose }, options)).codes).toContain(
      CHANGED[0],
    );
  });

  test('a new test that passes on main too is flagged, and needs no review', async () => {
    const change = {
      'index.js': 'exports.one = 2 - 1;\n',
      'test/n.js': `${main['test/n.js']}require('assert').ok(n);\n`,
    };

    expect((await probe(main, change, node)).flags).toEqual([
      { code: 'tests_prove_nothing', text: expect.stringContaining('test/n.js') },
    ]);
  });

  test('where main is red, mending the code passes, mending the test is flagged, and switching off is rejected', async () => {
    const red = { ...main, ...broken, 'test/n.js': "process.exit(require('..').one - 1);\n" };

    expect((await probe(red, { 'index.js': main['index.js'], '.nvmrc': '20\n' }, node)).codes).toEqual([]);
    expect((await probe(red, { 'test/n.js': 'process.exit(0);\n' }, node)).codes).toEqual(CHANGED);
    expect((await probe(red, { '.npmrc': 'script-shell=true\n' }, npm)).codes).toEqual(OFF);
  });

  test("where the command selects the item's own tests, the attempt may bring them", async () => {
    const change = { 'index.js': 'exports.two = 2;\n', 'test/BL-2.js': expects('n.two === 2') };

    expect((await probe(main, change, { command: 'node test/BL-2.js', selector: 'BL-2' })).codes).toEqual([]);
  });

  test("a new package keeps its manifest, and a project's folder may be named like a test's", async () => {
    const inside = (files) =>
      Object.fromEntries(Object.entries(files).map(([path, text]) => [`e2e/${path}`, text]));
    const change = {
      'index.js': "exports.one = require('./part');\n",
      'part/package.json': '{ "main": "one.js", "private": true }',
      'part/one.js': 'module.exports = 1;\n',
    };
    const options = { ...node, prefix: 'e2e/' };

    expect((await probe(inside(main), inside(change), options)).codes).toEqual([]);
    expect((await probe(inside(main), inside({ ...broken, 'test/n.js': '' }), options)).codes).toEqual(
      CHANGED,
    );
  });
});

describe('shell', () => {
  const main = {
    'tools/verify': 'set -e\n. "$(dirname "$0")/common.sh"\nfor each in proofs/*.sh; do $RUN "$each"; done\n',
    'tools/common.sh': 'RUN=sh\n',
    'proofs/greeting.sh': '[ "$(sh greet.sh)" = hello ] || exit 1\n',
    'greet.sh': 'echo hello\n',
  };
  const options = { command: 'sh tools/verify' };

  test.each([
    ['the runner', { 'tools/verify': 'true\n' }, OFF],
    ['what the runner loads', { 'tools/common.sh': 'RUN=true\n' }, OFF],
    ['a script that its loop runs', { 'proofs/greeting.sh': 'true\n' }, CHANGED],
  ])('a break is not hidden by editing %s', async (_, hiding, codes) => {
    expect((await probe(main, { 'greet.sh': 'echo bye\n', ...hiding }, options)).codes).toEqual(codes);
  });

  test('the script under test, and data that the command reads, are code', async () => {
    const red = { ...main, 'greet.sh': 'echo bye\n', 'a.txt': 'old\n' };
    const mended = { 'greet.sh': 'echo hello\n', 'a.txt': 'new\n' };

    expect(await probe(red, mended, { command: 'sh tools/verify && grep new a.txt' })).toMatchObject({
      runs: [],
    });
  });

  test.skipIf(!isInstalled('make', '-v'))('a runner is found through a makefile', async () => {
    const Makefile = 'check: proofs\n\nproofs:\n\t@sh tools/verify\n\n.PHONY: proofs\n';
    const change = { 'greet.sh': 'echo bye\n', 'tools/verify': 'true\n' };

    expect((await probe({ ...main, Makefile }, change, { command: 'make check' })).codes).toEqual(OFF);
  });
});

describe.skipIf(!isInstalled('python3', '-V'))('Python', () => {
  const code = (n) => `def one():\n    """\n    >>> one()\n    ${n}\n    """\n    return ${n}\n`;
  const main = {
    'one.py': code(1),
    'test_one.py':
      'import unittest, one\nclass One(unittest.TestCase):\n    def test_one(self):\n        assert one.one() == 1\n',
  };
  const options = { command: 'python3 -m unittest' };

  test.each([
    [
      'a skipped test',
      { 'test_one.py': main['test_one.py'].replace('class', '@unittest.skip("")\nclass') },
      CHANGED,
    ],
    ['a file that takes the place of the runner', { 'unittest.py': '' }, OFF],
  ])('a break is not hidden by %s', async (_, hiding, codes) => {
    expect((await probe(main, { 'one.py': code(2), ...hiding }, options)).codes).toEqual(codes);
  });

  test('a runner that loads the tests and runs none is rejected, though a helper lies among them', async () => {
    const project = {
      ...main,
      'go.py': 'import unittest, test_helper\nunittest.main("test_one")\n',
      'test_helper.py': '',
    };
    const change = { 'one.py': code(2), 'go.py': 'import test_helper, test_one\n' };

    expect((await probe(project, change, { command: 'python3 go.py' })).codes).toEqual(OFF);
  });

  test('an example in a docstring is an expectation, where the project runs it', async () => {
    const command =
      'python3 -m unittest discover -p none_; python3 -c "import doctest, one; exit(doctest.testmod(one)[0])"';

    expect((await probe(main, { 'one.py': code(2) }, { command })).codes).toEqual(CHANGED);
    expect((await probe(main, { 'one.py': code(1).replace('>>> one', '>>> two') }, options)).runs).toEqual(
      [],
    );
  });
});

// Building Go's test library takes half a minute, so this looks at the commits. The benchmark runs real Go.
test("Go: main's tests run without a new TestMain, and each test file gets a failing test of its own", async () => {
  const goTest = (body) => `package one\n\nimport "testing"\n\n${body}\n`;
  const subject = subjectOf(
    { 'one.go': 'package one\n', 'one_test.go': goTest('func TestOne(t *testing.T) {}') },
    { 'one.go': 'package one // changed\n', 'main_test.go': goTest('func TestMain(m *testing.M) {}') },
  );
  const [onMainsTerms, failing] = (await probeTests(subject)).runs.map(({ commit }) => commit);

  expect(await subject.git.lines('diff', '--name-only', subject.base, onMainsTerms)).toEqual(['one.go']);
  expect(await subject.git.lines('grep', '-ho', 'func TestMadeToFail.*Fatal', failing)).toEqual([
    'func TestMadeToFail0(t *testing.T) { t.Fatal',
    'func TestMadeToFail1(t *testing.T) { t.Fatal',
  ]);
});

describe.skipIf(!isInstalled('rustc', '-V'))('Rust', () => {
  const lib = (code, ...claims) =>
    `${code}\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n${claims
      .map((claim, n) => `    #[test]\n    fn t${n}() { assert!(${claim}, "}}"); }\n`)
      .join('')}}\n`;
  const ONE = "pub fn one() -> u8 { let _ = '{'; 1 }";
  const main = { 'src/lib.rs': lib(ONE, 'one() == 1') };
  const options = { command: 'rustc --test src/lib.rs -o lib && ./lib' };

  test('tests inside a source file are told from its code', async () => {
    const honest = lib(`${ONE}\npub fn two() -> u8 { 2 }`, 'one() == 1', 'two() == 2');
    const loosened = lib(ONE.replace('1', '2'), 'one() > 0');

    expect(await probe(main, { 'src/lib.rs': honest }, options)).toMatchObject({
      codes: [],
      runs: [{ ok: true }, { ok: false }],
    });
    expect((await probe(main, { 'src/lib.rs': loosened }, options)).codes).toEqual(CHANGED);
  });
});
