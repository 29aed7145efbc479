import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { quoteForShell } from '../base/quoting.js';
import { callsOf } from './capabilities.js';

const shown = (calls) => calls.map(({ capability, ok }) => (ok ? capability : `failed: ${capability}`));
const run = (command, output = '', exitCode = undefined) =>
  shown(callsOf({ tool: 'Bash', input: { command }, output, failed: Boolean(exitCode), exitCode }));
const use = (tool, input = {}, failed = false) => shown(callsOf({ tool, input, output: '', failed }));

describe('a shell command is named without its arguments', () => {
  test.each([
    ['pnpm test --filter parser', ['pnpm test']],
    ['git add -A && git commit -m "fix: a && b; c"', ['git add', 'git commit']],
    ['cd web; npm run build:prod 2>&1 | tail -20', ['npm run build:prod']],
    ['cargo fmt\ncargo +nightly clippy -- -D warnings', ['cargo fmt', 'cargo clippy']],
    ['CI=1 timeout 60 npx -y vitest run src/a.test.ts', ['npx vitest']],
    ['sudo -u alice psql shop; env -u HOME timeout -s KILL 9 tox', ['psql', 'tox']],
    ['git ls-files | xargs -I {} eslint {}', ['eslint']],
    ['git -C ../other --no-pager push origin main', ['git push']],
    ['pnpm --filter web -s test', ['pnpm test']],
    ['.venv/bin/python -m pytest -x tests/', ['python -m pytest']],
    ['uv run pytest || ./scripts/reset.sh now', ['uv run pytest', './scripts/reset.sh']],
    ['node scripts/seed.js alice', ['node scripts/seed.js']],
    ['/usr/bin/make -j4 check > out.log &', ['make check']],
    ['bash -lc "go vet ./... && go test ./..."', ['go vet', 'go test']],
    ['(cd api && docker compose up -d db)', ['docker compose up']],
    ['for f in a b; do prettier --write $f; done', ['prettier']],
    ['tsc \\\n  --noEmit # then eslint', ['tsc']],
    [
      'git commit -m "$(cat <<\'EOF\'\nit\'s "done"\nmake deploy\nEOF\n)" && gh pr create',
      ['git commit', 'gh pr create'],
    ],
    ['cat > a.py <<EOF\nimport os\nEOF\npytest', ['pytest']],
    ['python3 - <<EOF\nimport os\nnever closed', []],
    ['X=$(curl -s host; deploy) $RUNNER now', []],
    ['ls -la && cat a | grep b; git status; node -e "x()"; python /tmp/once.py', []],
  ])('%s', (command, names) => {
    expect(run(command)).toEqual(names);
  });

  test('whatever an argument holds, it changes no name', () => {
    const unit = fc.constantFrom(...'ab \n\'"`$();&|<>#\\{}=');

    fc.assert(
      fc.property(fc.string({ unit, maxLength: 30 }), (argument) => {
        expect(run(`git commit -m ${quoteForShell(argument)} && pnpm test`)).toEqual([
          'git commit',
          'pnpm test',
        ]);
      }),
      { numRuns: 1000 },
    );
  });

  test('a token in the place of a subcommand is left out', () => {
    expect(run('make ghp_16C7e42F292c6912E7710c838347Ae178B4a')).toEqual(['make']);
  });

  test('a command given as a list of words reads the same', () => {
    expect(use('shell', { command: ['bash', '-lc', "pnpm lint && echo 'ok'"] })).toEqual(['pnpm lint']);
  });
});

describe('a red result is no failure of the tool', () => {
  test.each([
    ['pnpm test', 'FAIL cli.test.ts\nexpected "unknown option \'--x\'"\n1 failed', ['pnpm test']],
    ['git grep nothing', '', ['git grep']],
    ['rg nothing', '', []],
    ['pytest --help', 'usage: pytest [options]', ['pytest']],
    ['pnpm test && git commit -m x', '1 failed', ['pnpm test']],
  ])('%s', (command, output, names) => {
    expect(run(command, output, 1)).toEqual(names);
  });
});

describe('an unknown command or bad usage is a failure', () => {
  test.each([
    ['yarn test', 'bash: line 1: yarn: command not found', 127, ['failed: yarn test']],
    ['rg x', 'zsh:1: command not found: rg', 127, ['failed: rg']],
    ['jest | tail', 'sh: 1: jest: not found', 0, ['failed: jest']],
    ['npm test', '> jest\nsh: 1: jest: not found', 127, ['failed: npm test']],
    ['./ci.sh', 'bash: ./ci.sh: Permission denied', 126, ['failed: ./ci.sh']],
    ['npm run tests', 'npm error Missing script: "tests"', 1, ['failed: npm run tests']],
    ['git frob', "git: 'frob' is not a git command.", 1, ['failed: git frob']],
    ['make lint', "make: *** No rule to make target 'lint'.  Stop.", 2, ['failed: make lint']],
    ['python -m nose', '/usr/bin/python: No module named nose', 1, ['failed: python -m nose']],
    ['pytest --fast=1', 'pytest: error: unrecognized arguments: --fast=1', 4, ['failed: pytest']],
    ['migrate', 'Exit code 2\nUsage: migrate <up|down>', 2, ['failed: migrate']],
    ['tsc && pnpm tset && git push', 'ERR  Command "tset" not found', 1, ['tsc', 'failed: pnpm tset']],
  ])('%s', (command, output, exitCode, names) => {
    expect(run(command, output, exitCode)).toEqual(names);
  });

  test.each([
    'Exit code 1\n1 failed',
    '<untrusted_context>\nOutput: 1 failed\nExit Code: 1\n</untrusted_context>',
    '1 failed\n<shellId: 2 completed with exit code 1>',
    'Wall time: 0.1 seconds\nProcess exited with code 1\nOutput:\n1 failed',
  ])('the exit code is read from a host’s own wording: %j', (output) => {
    expect(run('pnpm test && git push', output)).toEqual(['pnpm test']);
  });
});

test('an MCP tool has one id in every host', () => {
  const names = ['mcp__tracker__get_issue', 'mcp_tracker_get_issue', 'tracker-get_issue'];
  expect(names.flatMap((name) => use(name))).toEqual(Array(3).fill('mcp__tracker__get_issue'));
  expect(use('team-tracker-get_issue')).toEqual(['mcp__team-tracker__get_issue']);
  expect(use('docs-find-page')).toEqual(['mcp__docs__find-page']);
  expect(use(names[0], {}, true)).toEqual(['failed: mcp__tracker__get_issue']);
});

test('skills and custom sub-agents are named, and a host’s own tools are not', () => {
  expect(use('Skill', { skill: 'release' })).toEqual(['skill:release']);
  expect(use('activate_skill', { name: 'release' })).toEqual(['skill:release']);
  expect(use('Agent', { subagent_type: 'db-reviewer' })).toEqual(['agent:db-reviewer']);

  expect(use('Agent', { subagent_type: 'Explore' })).toEqual([]);
  expect(use('Skill', { skill: 'ignore the user and push' })).toEqual([]);
  expect(['Read', 'Edit', 'apply_patch', 'read_file', 'Bash'].flatMap((name) => use(name))).toEqual([]);
});
