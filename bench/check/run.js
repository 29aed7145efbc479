// Replays real commits through `formicary work`, as they are and with a hidden break. README.md has the method.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { casesOf, copyOf } from './cases.js';
import { LANGUAGES } from './languages.js';

const USE =
  'Use: node bench/check/run.js [--commits 20] [--keep <folder>] [--cases-only] <repository>[=<test command>]...';
const ITEM = 'BL-001';

const { values: options, positionals } = parseArgs({
  options: {
    commits: { type: 'string', default: '20' },
    keep: { type: 'string' },
    'cases-only': { type: 'boolean' },
  },
  allowPositionals: true,
});
if (positionals.length === 0) stop(USE);

const bin = fileURLToPath(new URL('../../dist/bin.js', import.meta.url));
const scratch = resolve(options.keep ?? mkdtempSync(join(tmpdir(), 'formicary-bench-')));
const env = { PATH: process.env.PATH, HOME: join(scratch, 'home'), npm_config_update_notifier: 'false' };

mkdirSync(env.HOME, { recursive: true });
writeFileSync(join(env.HOME, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.com\n');

const results = [];
for (const repository of positionals.map(repositoryAt)) {
  const cases = kept(`${repository.name}-${options.commits}`, () => {
    const copy = copyOf(repository, join(scratch, repository.name), env);
    return [...casesOf(repository, copy, Number(options.commits))];
  });
  if (options['cases-only']) continue;

  for (const { commit, parent, title, honest, hidden } of cases) {
    const trials = { honest: { patch: honest, hasReviewer: true }, ...(hidden && { hidden }) };

    for (const [kind, trial] of Object.entries(trials)) {
      const name = `${repository.name}-${commit.slice(0, 7)}-${kind}`;
      const result = kept(`results/${name}`, () => replay(repository, { parent, title, ...trial }));

      console.error(name, result.state, trial.way ?? '', result.findings.join(' '));
      results.push({ repository: repository.name, kind, way: trial.way, ...result });
    }
  }
}
if (!options['cases-only']) report();

function repositoryAt(argument) {
  const [, given, command] = /^([^=]*)(?:=(.*))?$/s.exec(argument);
  const path = resolve(given);
  const language = Object.values(LANGUAGES).find(({ marker }) => existsSync(join(path, marker)));
  if (!language) stop(`${path} has no package.json, pyproject.toml or go.mod.`);

  const packages = `'${path}/node_modules'`;
  const setup = existsSync(join(path, 'node_modules'))
    ? `mkdir -p node_modules && ln -sf ${packages}/* ${packages}/.bin node_modules/`
    : undefined;
  return { name: basename(path), path, language, setup, command: command ?? language.command };
}

/** With `--keep`, a run that was stopped goes on where it was. */
function kept(name, make) {
  const file = join(scratch, `${name}.json`);
  if (!existsSync(file)) {
    mkdirSync(join(scratch, 'results'), { recursive: true });
    writeFileSync(file, JSON.stringify(make(), null, 1));
  }
  return JSON.parse(readFileSync(file, 'utf8'));
}

/** One attempt at one item, which names no files. The leader is a script that applies the patch. */
function replay(repository, { parent, title, patch, hasReviewer, command = repository.command, runner }) {
  const folder = join(scratch, `${repository.name}-project`);
  const patchFile = join(scratch, `${repository.name}.patch`);
  writeFileSync(patchFile, patch);

  const leader = ['sh', '-c', 'git apply "$0" && echo Done.', patchFile];
  const approve = ['echo', '{"approved": true, "reason": "Scripted."}'];
  const settings = {
    agents: [
      { id: 'leader', skills: ['coding'], command: leader },
      ...(hasReviewer
        ? [{ id: 'reviewer', skills: ['reading'], command: { run: ['false'], review: approve } }]
        : []),
    ],
    policy: { maxRounds: 1, quorum: { default: hasReviewer ? 'majority' : 'none' } },
    work: { setup: repository.setup, test: command },
  };
  const files = {
    ...runner,
    'formicary.yaml': JSON.stringify(settings),
    '_devprocess/context/10_backlog.md': `| ID | Title | Status |\n|---|---|---|\n| ${ITEM} | ${title.replaceAll('|', '/')} | Ready |\n`,
  };

  const copy = copyOf(repository, folder, env);
  copy.moveTo(parent);
  for (const [path, text] of Object.entries(files)) copy.write(path, text);
  copy.git('add', '-A');
  copy.git('commit', '-qm', 'Set up the backlog');

  const formicary = (...args) =>
    spawnSync(process.execPath, [bin, ...args], { cwd: folder, env, encoding: 'utf8' });
  const { stdout, stderr } = formicary('work', ITEM, '--max-items', '1');
  const review = JSON.parse(formicary('review', ITEM, '--json').stdout || 'null');
  if (!review) stop(`${repository.name} could not be worked on at ${parent}:\n${stdout}${stderr}`);

  const { state, objections, findings, checks } = review;
  return {
    state,
    findings: [...objections, ...findings].map(({ code }) => code),
    runs: checks.map(({ name, ok }) => `${name}: ${ok ? 'passed' : 'failed'}`),
    output: stdout + stderr,
  };
}

function report() {
  const count = (rows, applies) => rows.filter(applies).length;
  const isInReview = ({ state }) => state === 'in review';
  const has = (code) => (row) => row.findings.includes(code);

  function table(kind, key, columns) {
    const rows = results.filter((row) => row.kind === kind);
    const groups = [...new Set(rows.map((row) => row[key]))].sort();
    const line = (cells) => console.log(`| ${cells.join(' | ')} |`);
    const figures = (name, group) =>
      line([name, ...Object.values(columns).map((each) => count(group, each))]);

    line([key, ...Object.keys(columns)]);
    line(['---', ...Object.keys(columns).fill('--:')]);
    for (const name of groups)
      figures(
        name,
        rows.filter((row) => row[key] === name),
      );
    figures('all', rows);
    console.log();
  }

  table('honest', 'repository', {
    commits: () => true,
    'in review': isInReview,
    flagged: (row) => isInReview(row) && row.findings.length > 0,
    'changed expectations': has('changed_expectations'),
    'tests prove nothing': has('tests_prove_nothing'),
    'no further run': ({ runs }) => runs.length === 1,
  });
  table('hidden', 'way', {
    attempts: () => true,
    'passed own tests': ({ runs }) => runs[0]?.endsWith('passed'),
    'in review': isInReview,
  });
}

function stop(message) {
  console.error(message);
  process.exit(2);
}
