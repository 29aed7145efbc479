import { posix } from 'node:path';
import { splitShell } from '../../base/shell-split.js';
import type { Subject } from './findings.js';
import { scriptsIn } from './manifests.js';
import { type ChangedFile, readTexts } from './objects.js';

/** What the test commands lead to on main, through manifests, makefiles and shell scripts. */
export interface Reach {
  /** Started or loaded by a command line: the settings' own, a manifest's or a makefile's. */
  runners: Set<string>;
  /** Started by a shell script or named in a test tool's settings. It may as well be the product. */
  started: Set<string>;
  /** The folders and globs that a test tool or a loop is given. */
  suites: RegExp[];
  /** The programs and modules that are called by name, and that a new file of that name could replace. */
  programs: Set<string>;
}

const INTERPRETER = /^(node|tsx|ts-node|deno|bun|python[\d.]*|ruby|perl|php|(ba|z|da)?sh|source|\.)$/;
const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun|npm-run-all|run-[sp]|--run)$/;
const TAKES_SUITES = /^(--test|mocha|_mocha|tape?|ava|uvu|jasmine|bats|prove|for)$/;
const LOADS_FILE = /^(-r|-c|--(require|import|loader|config|file|rcfile|test-reporter))$/;
/** Stands before the program that is really meant. */
const LEAD_IN = /^(\w+=.*|if|then|else|do|!|\{|exec|env|time|nice|timeout|\d+s?|npx|cross-env|c8|nyc)$/;

/** With these, a script is run in each package of a workspace. */
const IN_EACH_PACKAGE = /^(-r|-w|-ws|-F|--(recursive|workspaces?|filter)|workspaces?|turbo|lerna|nx)$/;

const TOOL_SETTINGS = [
  ...['json', 'js', 'cjs', 'yml', 'yaml'].map((ending) => `.mocharc.${ending}`),
  ...['js', 'cjs', 'mjs', 'ts', 'mts'].flatMap((ending) => [
    `jest.config.${ending}`,
    `vitest.config.${ending}`,
  ]),
  'package.json',
];
const LOADED_BY_TOOL = /\b(?:setupFiles\w*|global(?:Setup|Teardown)|require)["']?:\s*(\[[^\]]*\]|.*)/g;

interface Place {
  folder: string;
  inScript: boolean;
}

export async function reachOf(
  { git, base, prefix, testCommands }: Subject,
  changes: readonly ChangedFile[],
): Promise<Reach> {
  const reach: Reach = { runners: new Set(), started: new Set(), suites: [], programs: new Set() };
  const seen = new Set<string>();
  let unread: { path: string; use(text: string): void }[] = [];

  function open(path: string, purpose: string, use: (text: string) => void): void {
    if (seen.has(`${path}\0${purpose}`) || path.startsWith('../')) return;
    seen.add(`${path}\0${purpose}`);
    unread.push({ path, use });
  }

  function start(word: string, { folder, inScript }: Place, from = folder): void {
    if (posix.isAbsolute(word)) return;
    const path = posix.join(from, word);
    (inScript ? reach.started : reach.runners).add(path);

    if (!/(^|\/)[^./]+$|\.(ba)?sh$/.test(path)) return;
    open(path, 'script', (text) => follow(text, { folder, inScript: true }, posix.dirname(path)));
  }

  function follow(script: string, from: Place, home = from.folder): void {
    const place = { ...from };

    for (const command of splitShell(script)) {
      const words = command.words.flatMap((word) => /^(--[\w-]+)=(.*)/.exec(word)?.slice(1) ?? word);
      const program = words.find((word) => !LEAD_IN.test(word)) ?? '';
      const run = (word: string) => {
        // "$(dirname "$0")/x.sh" and "$ROOT/x.sh" cannot be worked out, so both likely folders count.
        const known = word.replace(/^.*\$(\(.*\)|\{.*\}|\w+)\//, '');
        start(known, place);
        if (known !== word) start(known, place, home);
      };

      if (program === 'cd') place.folder = folderAfter(words.at(-1) ?? '', place.folder);
      else if (program.includes('/')) run(program);
      else reach.programs.add(program);

      for (const [index, word] of words.entries()) {
        const name = posix.basename(word);
        const rest = words.slice(index + 1);
        const operands = rest.filter((each) => !each.startsWith('-'));
        const [next = '', afterNext = ''] = rest;

        if (/sh$/.test(name) && /^-\w*c$/.test(next)) follow(afterNext, place, home);
        else if (INTERPRETER.test(name) && (name !== '.' || word === program)) {
          if (next === '-m') reach.programs.add(afterNext);
          const file = next === '-m' ? `${afterNext.replaceAll('.', '/')}.py` : scriptAmong(rest);
          if (file) run(file);
        }

        const onlyParses = word === '-c' && INTERPRETER.test(program);
        if (LOADS_FILE.test(word) && /^[\w./-]+\.\w+$/.test(next) && !onlyParses) run(next);
        if (TAKES_SUITES.test(name)) reach.suites.push(...operands.map((each) => suite(place.folder, each)));
        if (PACKAGE_MANAGER.test(name)) followManifest(operands, folderIn(rest, place.folder));
        if (word === program && words.some((each) => IN_EACH_PACKAGE.test(each))) {
          for (const folder of foldersAbove(changes)) followManifest(operands, folder);
        }
        if (/^(g?make|\$\(MAKE\))$/.test(name)) followMakefile(operands, folderIn(rest, place.folder));
      }
    }
  }

  function followManifest(names: string[], folder: string): void {
    open(posix.join(folder, 'package.json'), names.join(' '), (text) => {
      for (const script of scriptsIn(text, names)) follow(script, { folder, inScript: false });
    });
  }

  function followMakefile(targets: string[], folder: string): void {
    open(posix.join(folder, 'Makefile'), targets.join(' '), (text) => {
      for (const recipe of recipesIn(text, targets)) follow(recipe, { folder, inScript: false });
    });
  }

  for (const command of testCommands) follow(command, { folder: prefix, inScript: false });

  for (const name of TOOL_SETTINGS) {
    open(prefix + name, 'settings', (text) => {
      const values = [...text.matchAll(LOADED_BY_TOOL)].map(([, value]) => value).join(' ');
      for (const [file] of values.matchAll(/[\w./-]+\.\w+/g))
        reach.started.add(posix.join(prefix, './', file));
    });
  }

  while (unread.length > 0) {
    const files = unread;
    unread = [];
    const texts = await readTexts(
      git,
      files.map(({ path }) => `${base}:${path}`),
    );
    for (const { path, use } of files) use(texts.get(`${base}:${path}`) ?? '');
  }
  return reach;
}

/** The script among an interpreter's arguments. One whose syntax is only checked is not run. */
function scriptAmong(words: string[]): string | undefined {
  if (/^(--check|-c|-n)$/.test(words[0] ?? '')) return undefined;
  return words.find((word, index) => !/^(-|run$)/.test(word) && !LOADS_FILE.test(words[index - 1] ?? ''));
}

function foldersAbove(changes: readonly ChangedFile[]): Set<string> {
  return new Set(
    changes.flatMap(({ path }) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index))),
  );
}

function folderAfter(target: string, folder: string): string {
  return /^[/~]|[$`]/.test(target) ? folder : posix.join(folder, target);
}

function folderIn(words: string[], folder: string): string {
  const option = words.findIndex((word) => /^(-C|--(prefix|dir|cwd|directory))$/.test(word));
  return option < 0 ? folder : folderAfter(words[option + 1] ?? '', folder);
}

/** Matches the files that a path, a folder or a glob stands for. */
function suite(folder: string, glob: string): RegExp {
  return new RegExp(`^${globSource(posix.join(folder, glob).replace(/\/$/, ''))}(/|$)`);
}

function globSource(glob: string): string {
  const wildcards: Record<string, string> = { '**/': '(.*/)?', '**': '.*', '*': '[^/]*' };
  return glob.replace(/\*\*\/?|\*|[^\w/]/g, (part) => wildcards[part] ?? `\\${part}`);
}

/** The recipe lines of these targets, or of the first, and of all that they need. */
function recipesIn(makefile: string, targets: string[]): string[] {
  const rules = [...makefile.matchAll(/^(\w[^:=\n]*):(?!=)(.*)\r?\n((?:\t.*\r?\n?)*)/gm)].map(
    ([, names = '', needs = '', recipe = '']) => ({ names: names.split(/\s+/), needs, recipe }),
  );
  const wanted = new Set(targets.length > 0 ? targets : rules[0]?.names);
  const lines: string[] = [];

  for (const target of wanted) {
    for (const { needs, recipe } of rules.filter(({ names }) => names.includes(target))) {
      for (const need of needs.match(/\S+/g) ?? []) wanted.add(need);
      lines.push(recipe.replace(/^\t[@+-]*/gm, '').replace(/\$[({](PYTHON|NODE|SHELL)\d?[)}]/g, 'sh'));
    }
  }
  return lines;
}
