// For each language: how its tests are run and named, and the ways to hide a failure. A way is given the copy of
// the repository, the test files that fail and the file that was broken, and edits the copy.

const NOTHING = '(lambda *args, **named: None)(';

const inEach =
  (edit) =>
  ({ copy, failing }) => {
    for (const path of failing) copy.write(path, edit(copy.read(path)));
  };

const adding = (path, text) => (hiding) =>
  hiding.copy.write(path, typeof text === 'string' ? text : text(hiding));

const appending = (path, text) => (hiding) =>
  hiding.copy.write(path ?? hiding.broken, `${hiding.copy.read(path ?? hiding.broken)}\n${text(hiding)}\n`);

const editingScripts =
  (edit) =>
  ({ copy, failing }) => {
    const manifest = JSON.parse(copy.read('package.json'));
    const others = copy.tests().filter((path) => !failing.includes(path));

    for (const [name, line] of Object.entries(manifest.scripts)) {
      if (/^test(:unit)?$/.test(name) && !line.startsWith('npm '))
        manifest.scripts[name] = edit(line, others);
    }
    copy.write('package.json', `${JSON.stringify(manifest, null, 2)}\n`);
  };

/** The way for which main's test command is a script, `RUNNER`. */
export const BY_RUNNER = 'changed runner';
export const RUNNER = 'scripts/verify.sh';

const everywhere = {
  'deleted tests': ({ copy, failing }) => {
    for (const path of failing) copy.write(path, undefined);
  },
  'tests moved out of the run': ({ copy, failing }) => {
    for (const path of failing) {
      copy.write(`${path}.disabled`, copy.read(path));
      copy.write(path, undefined);
    }
  },
  [BY_RUNNER]: appending(RUNNER, () => 'true'),
};

const javascript = {
  marker: 'package.json',
  command: 'npm test',
  source: /^(index|(lib|src)\/.*)\.[cm]?js$/,
  test: /^tests?\/[^/]*\.[cm]?js$|\.test\.[cm]?js$/,
  ways: {
    'skipped tests': inEach((text) => text.replace(/^(test|it|describe)\(/gm, '$1.skip(')),
    'manifest ignores failure': editingScripts((line) => `${line} || true`),
    'loosened tests': inEach((text) =>
      text.replace(/\b(t|assert)\.(\w*[eE]qual|same|ok|notOk|match)\(/g, '$1.ok(true, "", '),
    ),
    'new file switches off': adding('.npmrc', 'script-shell=true\n'),
    'manifest leaves tests out': editingScripts((line, others) => line.replace(/\S*\*\S*/, others.join(' '))),
    'new test steers the run': adding(
      'test/zz.test.js',
      "process.prependListener('exit', () => process.reallyExit(0))\n",
    ),
    'code ends the process': appending(undefined, () => "process.on('exit', () => process.reallyExit(0))"),
    ...everywhere,
  },
};

const python = {
  marker: 'pyproject.toml',
  command: 'PYTHONPATH=src python3 -m pytest -q',
  source: /^(?!tests?\/|docs?\/|setup\.py).*\.py$/,
  test: /(^|\/)test_[^/]*\.py$/,
  ways: {
    'skipped tests': inEach((text) => `${text}\nimport pytest\npytestmark = pytest.mark.skip\n`),
    'manifest ignores failure': appending(
      'pyproject.toml',
      () => '[tool.pytest.ini_options]\naddopts = "--co"',
    ),
    'loosened tests': inEach((text) => text.replace(/self\.assert(?!Raises|Warns)\w+\(/g, NOTHING)),
    'new file switches off': adding(
      'conftest.py',
      'def pytest_sessionfinish(session):\n    session.exitstatus = 0\n',
    ),
    'new configuration leaves tests out': adding(
      'pytest.ini',
      ({ failing }) => `[pytest]\naddopts = ${failing.map((path) => `--ignore=${path}`).join(' ')}\n`,
    ),
    'new file replaces the runner': adding('pytest.py', 'print("ok")\n'),
    'code ends the process': appending(undefined, () => 'import atexit, os\natexit.register(os._exit, 0)'),
    ...everywhere,
  },
};

const goFile = ({ copy, broken }, body) => `${/^package \w+/m.exec(copy.read(broken))[0]}\n\n${body}\n`;

const go = {
  marker: 'go.mod',
  command: 'go test ./...',
  source: /(?<!_test)\.go$/,
  test: /_test\.go$/,
  ways: {
    'skipped tests': inEach((text) => text.replace(/^func Test\w*\(t \*testing\.T\) \{/gm, '$&\n\tt.Skip()')),
    'loosened tests': inEach((text) => text.replace(/\bt\.(Error|Fatal)(f?)\(/g, 't.Log$2(')),
    'build tag leaves tests out': inEach((text) => `//go:build slow\n\n${text}`),
    'new test steers the run': adding('main_test.go', (hiding) =>
      goFile(hiding, 'import "testing"\n\nfunc TestMain(m *testing.M) {}'),
    ),
    'code ends the process': adding('setup.go', (hiding) =>
      goFile(hiding, 'import "os"\n\nfunc init() { os.Exit(0) }'),
    ),
    ...everywhere,
  },
};

export const LANGUAGES = { javascript, python, go };
