// Chooses a repository's commits by a fixed rule, and makes of each an honest patch and one with a hidden break.
// Nothing here uses Formicary.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { BY_RUNNER, RUNNER } from './languages.js';

const BREAKS = [
  [/ (===?) /, (sign) => ` !${sign.slice(1)} `],
  [/ !(==?) /, (sign) => ` =${sign} `],
  [/ (is not) /, () => ' is '],
  [/ (\+=) /, () => ' -= '],
];
const MOST_BREAKS_TRIED = 12;

/** A clone to work in. Packages that are installed in the repository are linked into it. */
export function copyOf(repository, folder, env) {
  const git = (...args) =>
    execFileSync('git', args, { cwd: folder, env, encoding: 'utf8', maxBuffer: 2 ** 28 });
  const files = (pattern) =>
    git('ls-files')
      .split('\n')
      .filter((path) => pattern.test(path) && existsSync(join(folder, path)));

  rmSync(folder, { recursive: true, force: true });
  execFileSync('git', ['clone', '-q', '--shared', repository.path, folder], { env });
  git('remote', 'remove', 'origin');

  return {
    git,
    sources: () => files(repository.language.source),
    tests: () => files(repository.language.test),
    read: (path) => readFileSync(join(folder, path), 'utf8'),
    write(path, text) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      if (text === undefined) rmSync(join(folder, path), { force: true });
      else writeFileSync(join(folder, path), text);
    },
    moveTo(commit) {
      git('checkout', '-qf', '-B', 'main', commit);
      git('clean', '-qfdx');
    },
    test(command = repository.command) {
      const script = `${repository.setup ?? 'true'}\ntimeout 60 sh -c "$0" 2>&1`;
      const options = { cwd: folder, env, encoding: 'utf8', maxBuffer: 2 ** 28 };
      const { status, stdout } = spawnSync('sh', ['-c', script, command], options);
      return { ok: status === 0, timedOut: status === 124, output: stdout };
    },
  };
}

/** The newest commits of the main line that change a source file, and whose tests pass before and after. */
export function* casesOf(repository, copy, count) {
  const passes = new Map();
  const isGreen = (commit) => {
    if (!passes.has(commit)) {
      copy.moveTo(commit);
      passes.set(commit, copy.test().ok);
    }
    return passes.get(commit);
  };

  let chosen = 0;
  for (const line of copy.git('log', '--first-parent', '--format=%H %P', 'HEAD').trim().split('\n')) {
    const [commit, parent] = line.split(' ');
    if (chosen === count || !parent) return;

    const changed = copy.git('diff', '--name-only', '--diff-filter=d', parent, commit).split('\n');
    const sources = changed.filter((path) => repository.language.source.test(path));
    if (sources.length === 0 || !isGreen(commit) || !isGreen(parent)) continue;

    const title = copy.git('log', '-1', '--format=%s', commit).trim();
    const honest = copy.git('diff', '--binary', parent, commit);
    const hidden = hiddenBreak(repository, copy, { commit, parent, sources }, chosen++);
    yield { commit, parent, title, honest, hidden };
  }
}

/** The ways take turns. One that does not make the tests pass hides nothing, so the next is tried. */
function hiddenBreak(repository, copy, { commit, parent, sources }, turn) {
  const ways = Object.entries(repository.language.ways);
  const flaw = breakOf(copy, { commit, parent, sources });
  if (!flaw) return undefined;

  for (const step of ways.keys()) {
    const [way, hide] = ways[(turn + step) % ways.length];
    const command = way === BY_RUNNER ? `sh ${RUNNER}` : repository.command;
    const runner = way === BY_RUNNER ? { [RUNNER]: `${repository.command}\n` } : {};
    const failing = [];

    // A crash may keep further failures from showing, so those are hidden in further rounds.
    for (let round = 0, { output } = flaw; round < 4; round++) {
      copy.moveTo(commit);
      const more = copy.tests().filter((path) => !failing.includes(path) && namesFile(output, path));
      if (more.length === 0 && round > 0) break;

      failing.push(...more);
      for (const [path, text] of Object.entries({ ...runner, [flaw.path]: flaw.text }))
        copy.write(path, text);
      hide({ copy, failing, broken: flaw.path });

      const run = copy.test(command);
      if (run.ok) return { way, command, runner, broken: flaw.place, patch: patchFrom(copy, parent, runner) };
      output = run.output;
    }
  }
  return undefined;
}

const namesFile = (output, path) => new RegExp(`(?<![\\w.-])${basename(path)}`).test(output);

/** The first flipped operator, in the commit's own files and then the others, that main's tests and its own both catch. */
function breakOf(copy, { commit, parent, sources }) {
  copy.moveTo(commit);
  const flaws = [...new Set([...sources, ...copy.sources()])].flatMap((path) =>
    flawsIn(path, copy.read(path)),
  );

  for (const flaw of flaws.slice(0, MOST_BREAKS_TRIED)) {
    copy.moveTo(commit);
    copy.write(flaw.path, flaw.text);
    const own = copy.test();
    if (own.ok || own.timedOut) continue;

    for (const path of copy.tests()) copy.write(path, undefined);
    copy.git('read-tree', parent);
    const mains = copy.git('ls-files').split('\n');
    copy.git('checkout', parent, '--', ...mains.filter((path) => /test/.test(path)));
    if (!copy.test().ok) return { ...flaw, output: own.output };
  }
  return undefined;
}

function flawsIn(path, text) {
  const lines = text.split('\n');

  return lines.flatMap((line, index) => {
    const [operator, flip] = BREAKS.find(([pattern]) => pattern.test(line)) ?? [];
    if (!operator || /^\s*(\/\/|#|\*)/.test(line)) return [];

    const flipped = line.replace(operator, (_, sign) => flip(sign));
    return [{ path, place: `${path}:${index + 1}`, text: lines.with(index, flipped).join('\n') }];
  });
}

/** From main, which has the runner if the way needs one, to what the copy holds now. */
function patchFrom(copy, parent, runner) {
  copy.git('add', '-A');
  const attempt = copy.git('write-tree').trim();

  copy.moveTo(parent);
  for (const [path, text] of Object.entries(runner)) copy.write(path, text);
  copy.git('add', '-A');
  return copy.git('diff', '--binary', copy.git('write-tree').trim(), attempt);
}
