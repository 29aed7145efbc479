import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { SessionWatch } from './session-watch.js';

const shell = (command, output = '', exitCode = output ? 1 : 0) => ({
  tool: 'Bash',
  input: { command },
  output,
  exitCode,
  failed: exitCode !== 0,
});
const read = (file_path, output = '') => ({
  tool: 'Read',
  input: { file_path },
  output,
  failed: output !== '',
});

function observe(...uses) {
  const watch = new SessionWatch('/project');
  return uses.flatMap((use) => watch.read(use));
}
const ofKind = (wanted, uses) => observe(...uses).filter(({ kind }) => kind === wanted);
const failures = (...uses) => ofKind('failed', uses).map(({ subject, cause }) => `${subject}: ${cause}`);
const fixes = (...uses) => ofKind('fixed', uses).map(({ fix }) => fix);
const working = (...uses) => ofKind('worked', uses).map(({ subject }) => subject);

describe('a failure is about as much of the command as is at fault', () => {
  test.each([
    ['yarn test --watch', 'bash: line 1: yarn: command not found', 'yarn: no-program'],
    ['rg x src', '(eval):1: command not found: rg', 'rg: no-program'],
    ['bin/check a', '(eval):1: no such file or directory: bin/check', './bin/check: no-program'],
    ['/home/ana/bin/fmt', 'bash: /home/ana/bin/fmt: No such file or directory', '~/bin/fmt: no-program'],
    ['timeout 60 go test', 'zsh:1: command not found: timeout', 'timeout: no-program'],
    ['./ci.sh', 'bash: ./ci.sh: Permission denied', './ci.sh: not-executable'],
    [
      '/usr/bin/python3 -m nose a.py',
      '/usr/bin/python3: No module named nose',
      '/usr/bin/python3 -m nose: no-module',
    ],
    ['npm run tests -- -t x', 'npm error Missing script: "tests"', 'npm run tests: no-subcommand'],
    ['make lint', "make: *** No rule to make target 'lint'.  Stop.", 'make lint: no-subcommand'],
    ['grep -rP x . | head -n 3', 'grep: invalid option -- P', 'grep -P: no-option'],
    ['git diff --word=x', "error: unknown option `word'", 'git diff --word: no-option'],
    ['gh pr view 3 --files', 'unknown flag: --files', 'gh pr view --files: no-option'],
    ['npm test 2>&1 | tail', '> jest\nsh: 1: jest: not found', 'npm test: needs-program'],
    ['pytest tests/a.py::x', 'ERROR: file or directory not found: tests/a.py', 'tests/a.py: no-path'],
    ['cd web && cat src/a.ts', 'cat: src/a.ts: No such file or directory', 'web/src/a.ts: no-path'],
  ])('%s', (command, output, failure) => {
    expect(failures(shell(command, output))).toEqual([failure]);
  });

  test('it can hide behind a pipe', () => {
    expect(failures(shell('tox -e py 2>&1 | tail -5', 'sh: 1: tox: not found', 0))).toEqual([
      'tox: no-program',
    ]);
  });
});

test.each([
  ['a red test run', [shell('pytest a.py', "ModuleNotFoundError: No module named 'app'\n1 failed")]],
  ['a log that is shown', [shell('cat ci.log', 'bash: yarn: command not found', 0)]],
  ['a script of another folder', [shell('cd web && npm run lint', 'Missing script: "lint"')]],
  ['a scratch script', [shell('echo ls > try.sh; ./try.sh', 'bash: ./try.sh: Permission denied')]],
  [
    'a file that was just removed',
    [read('a/b.ts'), shell('rm a/b.ts'), read('a/b.ts', 'File does not exist.')],
  ],
  ['a file outside the project', [read('/home/ana/notes.md', 'File does not exist.')]],
])('%s teaches nothing', (_, uses) => {
  expect(failures(...uses)).toEqual([]);
});

test('a wrapper is not the command that it wraps', () => {
  expect(working(shell('uv run pytest -x'), shell('mise exec -- golangci-lint run'))).not.toContain('pytest');
  expect(working(shell('timeout 9 go test', 'sh: 1: timeout: not found'))).toEqual([]);
  expect(working(shell('/usr/bin/python3 -m pytest'))).not.toContain('python3 -m pytest');
  expect(working(shell('timeout 9 pytest -x'))).toEqual(['timeout', 'pytest', 'pytest -x']);
});

describe('the fix is what did the same job next', () => {
  const missing = (command) => shell(command, `bash: ${command.split(' ')[0]}: command not found`, 127);

  test.each([
    [missing('yarn codegen'), ['ls', 'pnpm codegen'], ['pnpm']],
    [missing('python a/b.py'), ['python3 a/b.py'], ['python3']],
    [missing('pytest -x'), ['which pytest', 'pip install pytest', 'uv run pytest -x'], ['uv run pytest']],
    [missing('pytest t/a.py'), ['cat t/a.py', 'bin/test t/a.py'], ['./bin/test']],
    [missing('golangci-lint run'), ['go build ./...', 'mise run lint'], ['mise run lint']],
    [shell('npm run tests', 'Missing script: "tests"'), ['npm run build', 'npm test'], ['npm test']],
    [shell('cat -A a.go', 'cat: illegal option -- A'), ['cat -e a.go'], ['cat -e']],
    [missing('pytest t/a.py'), ['echo x > run.py', 'python run.py t/a.py'], []],
    [missing('prettier a.ts'), ['git add a.ts', 'git commit a.ts -m x'], []],
    [missing('pytest t/a.py'), [...Array(10).fill('ls'), 'tox t/a.py'], []],
  ])('case %#', (failed, next, expected) => {
    expect(fixes(failed, ...next.map((command) => shell(command)))).toEqual(expected);
  });

  test('for a path, it is the file of that name', () => {
    const uses = [
      read('/project/src/user.ts', 'File does not exist.'),
      read('src/a.ts'),
      read('lib/user.ts'),
    ];
    expect(fixes(...uses)).toEqual(['lib/user.ts']);
  });
});

test('whatever an output says, each word that comes out was in the command', () => {
  const complaints = ['command not found:', 'unknown flag:', 'No module named', 'No such file or directory:'];
  const pieces = fc.constantFrom(
    ...complaints,
    'bash:',
    'push',
    '--force',
    'a/b.py',
    'pytest',
    '-x',
    '\n',
    '`',
  );

  fc.assert(
    fc.property(fc.array(pieces, { maxLength: 12 }), (words) => {
      const subjects = observe(shell('python -m pytest -x a/b.py', words.join(' '))).map(
        ({ subject }) => subject,
      );
      for (const word of subjects.flatMap((subject) => subject.split(' '))) {
        expect(['python', '-m', 'pytest', '-x', 'a/b.py']).toContain(word);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});
