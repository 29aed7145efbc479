import { type SimpleCommand, splitShell } from '../../base/shell-split.js';

export interface NamedCommand extends SimpleCommand {
  /** The program and its subcommand, such as `pnpm test`. Never an argument. */
  name: string;
  /** Used in every project, so its success teaches nothing. */
  isGeneric: boolean;
  /** The programs that start it, such as `timeout` and `sudo`. They are not among its `words`. */
  wrappers: string[];
}

const setOf = (names: string) => new Set(names.trim().split(/\s*,\s*/));

/** Words that only introduce the real command. */
const WRAPPERS = setOf('timeout, gtimeout, env, sudo, nice, nohup, xargs, corepack');
const PREFIXES = setOf('!, {, if, then, elif, else, while, until, do, time, exec');
/** Their options that take a word, as in `sudo -u postgres` and `xargs -I {}`. */
const PREFIX_OPTIONS = setOf('-u, -g, -s, -C, -I, --user, --unset, --signal');
const SHELLS = setOf('sh, bash, zsh, dash');
const INTERPRETERS = setOf('sh, bash, zsh, node, tsx, python, python3, ruby, perl, php');

/** Names whose next word is part of the command. */
const TAKES_SUBCOMMAND = setOf(`git, gh, gh pr, gh issue, gh run, gh release, gh repo, git stash, jj, hg,
  npm, npm run, npm exec, npx, pnpm, pnpm run, pnpm exec, pnpm dlx, yarn, yarn run, yarn dlx, bun, bun run,
  bunx, deno, deno task, turbo, turbo run, nx, python -m, python3 -m, pip, pip3, pipx, pipx run, uv, uv run,
  uv pip, uvx, poetry, poetry run, pdm, pdm run, hatch, ruff, python manage.py, python3 manage.py, cargo, go,
  go mod, make, just, task, mise, mise run, bazel, mvn, ./mvnw, gradle, ./gradlew, sbt, dotnet, swift, flutter,
  dart, mix, zig, bundle, bundle exec, rake, rails, bin/rails, composer, composer run, docker, docker compose,
  docker-compose, podman, kubectl, helm, terraform, pulumi, brew, apt, apt-get, npx prisma, npx playwright,
  formicary, formicary pulse, formicary trails`);

/** Options that stand before a subcommand and take no value. Any other option is assumed to take one. */
const SWITCH = /^(-[qsyrB]|-j\d+|--(silent|quiet|yes|recursive|no-[\w-]+|offline|frozen|locked)|.*=.*|\+.*)$/;

const GENERIC =
  setOf(`cd, pushd, popd, pwd, ls, tree, cat, head, tail, less, wc, sort, uniq, cut, tr, tee, nl,
  echo, printf, grep, egrep, rg, find, fd, sed, awk, jq, diff, cmp, stat, file, du, df, which, type, command,
  mkdir, mktemp, touch, cp, mv, rm, rmdir, ln, chmod, basename, dirname, realpath, date, sleep, wait, ps, kill,
  true, false, test, read, set, unset, export, source, exit, return, break, continue, for, case, esac, fi, done,
  function, local, trap, printenv, apply_patch, git, git status, git diff, git log, git show, git ls-files`);

const PROGRAM = /^(\.\/)?\w[\w./+-]{0,59}$/;
const SCRIPT = /^(\.\/)?\w[\w./-]{0,55}\.(sh|[cm]?[jt]s|py|rb|pl|php)$/;
const SUBCOMMAND = /^(?!.*\d{3})@?[a-z][\w:/-]{0,29}$/;

/** The commands in a shell script that can be named. */
export function nameCommands(script: string): NamedCommand[] {
  return splitShell(script).flatMap((command) => {
    const words = withoutPrefixes(command.words);
    const [path = '', option = '', inner = ''] = words;
    const program = /^[/~]|node_modules\/|venv\//.test(path) ? path.slice(path.lastIndexOf('/') + 1) : path;

    if (SHELLS.has(program) && /^-\w*c$/.test(option)) return nameCommands(inner);
    if (!PROGRAM.test(program)) return [];

    const name = extend(program, words.slice(1));
    const wrappers = command.words.slice(0, -words.length).filter((word) => WRAPPERS.has(word));
    return [{ ...command, words, wrappers, name, isGeneric: GENERIC.has(name) || isInterpreter(name) }];
  });
}

export function isInterpreter(name: string): boolean {
  return INTERPRETERS.has(name);
}

function withoutPrefixes(words: readonly string[]): string[] {
  const start = words.findIndex((word, index) => {
    const isPrefixOption = index > 0 && (/^(-|\d)/.test(word) || PREFIX_OPTIONS.has(words[index - 1] ?? ''));
    return !PREFIXES.has(word) && !WRAPPERS.has(word) && !/^\w+=/.test(word) && !isPrefixOption;
  });
  return start < 0 ? [] : words.slice(start);
}

function extend(name: string, [word, ...rest]: readonly string[]): string {
  if (word === undefined) return name;

  if (INTERPRETERS.has(name)) {
    const namesProgram = SCRIPT.test(word) || TAKES_SUBCOMMAND.has(`${name} ${word}`);
    return namesProgram ? extend(`${name} ${word}`, rest) : name;
  }
  if (!TAKES_SUBCOMMAND.has(name)) return name;
  if (SWITCH.test(word)) return extend(name, rest);
  if (word.startsWith('-')) return extend(name, rest.slice(1));

  const isNamed = SUBCOMMAND.test(name.endsWith(' -m') ? word.replaceAll('.', '') : word);
  return isNamed ? extend(`${name} ${word}`, rest) : name;
}
