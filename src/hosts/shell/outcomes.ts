import type { Cause } from '../../trails/lessons/observations.js';
import { type NamedCommand, nameCommands } from './names.js';

export interface ShellResult {
  output: string;
  /** Not every host reports it. */
  exitCode?: number | undefined;
}

export interface Fault {
  /** `bad-usage` says too little for a lesson. */
  cause: Cause | 'bad-usage';
  /** The command's own word that is at fault. It never comes from the output. */
  word: string;
}

export interface JudgedCommand extends NamedCommand {
  fault: Fault | undefined;
}

const NOT_FOUND = 127;
/** A complaint stands at the start of the output or, after earlier commands, at its end. */
const EDGE_LENGTH = 2000;

// How shells and programs complain, in English. Each pattern captures the word that it blames.

const NO_PROGRAM = [
  /command not found: (\S+)/,
  /(?:^|: )(\S+): (?:command )?not found$/,
  /^(?:\S*sh|env|xargs): (?:line \d+: )?['‘]?([^\s'’]+)['’]?: No such file or directory/,
  /^\S+:\d+: no such file or directory: (\S+)/,
  /No version is set for (?:shim:|command) (\S+)/,
];
const NOT_EXECUTABLE = [
  /sh: (?:(?:line )?\d+: )?(\S+): Permission denied/,
  /^\S+:\d+: permission denied: (\S+)/,
];
const NO_MODULE = [/No module named '?([\w.]+?)(?:\.__main__)?(?![\w.])/];
const NO_OPTION = [
  /(?:illegal|invalid|unknown|unrecogni[sz]ed) option -- ['‘]?([\w-]+)/i,
  /(?:unknown|unrecogni[sz]ed|invalid|unexpected|no such|bad) (?:shorthand )?(?:option|argument|flag|switch)s?:? ['"`‘]?([\w-]+)/i,
  /flag provided but not defined: ([\w-]+)/,
  /(-\w+): unknown primary/,
];
const NO_SUBCOMMAND = [
  /([\w:.-]+): unknown command$/,
  /(?:unknown|unrecogni[sz]ed|invalid|no such|missing) (?:sub)?(?:command|script|task|choice):? ['"`]?([\w:.-]+)/i,
  /['"`]([\w:.-]+)['"`] (?:is not a \w+ command|not found|does not exist)/,
  /(?:No rule to make target|no task|does not contain recipe) ['"`]?([\w:.-]*\w)/,
];
const USAGE = [/^usage: (\S+)/i];

/** Says that a path is missing, wherever in the line it is named. */
export const NO_PATH =
  /no such file or directory|(?:file|directory|path) (?:not found|does not exist)|can't open file/i;

/**
 * The commands of a script that ran or failed to. A red test run or an empty search did its job, and has no
 * fault. The output is read whatever the exit code, since a failure can hide behind `| tail`.
 */
export function judgeScript(script: string, { output, exitCode }: ShellResult): JudgedCommand[] {
  const named = nameCommands(script);
  const edges = `${output.slice(0, EDGE_LENGTH)}\n${output.slice(-EDGE_LENGTH)}`;
  const lines = [...new Set(edges.trim().split(/\s*\n\s*/))];

  // Alone, a command's exit code is its own.
  const hasSucceeded = exitCode === 0 && named.length === 1;
  const commands = named.map((command) => ({
    ...command,
    fault: startFault(command, lines) ?? (hasSucceeded ? undefined : usageFault(command, lines, named)),
  }));

  const [only, ...others] = commands.filter(({ isGeneric }) => !isGeneric);
  if (only && others.length === 0 && !hasSucceeded && !commands.some(({ fault }) => fault)) {
    const runsOthers = only.name.includes(' ') && blamed(NO_PROGRAM, lines).length > 0;
    if (exitCode === NOT_FOUND || runsOthers) only.fault = { cause: 'needs-program', word: only.name };
  }
  return thoseThatRan(commands, exitCode);
}

/** The options of a command, with `-rn` also as `-r` and `-n`. */
export function optionsOf({ words }: NamedCommand): string[] {
  return words.slice(1).flatMap((word) => {
    const [option] = /^--?[a-z][\w-]*(?==|$)/i.exec(word) ?? [];
    const letters = /^-[a-z]{2,}$/i.test(word) ? [...word.slice(1)].map((letter) => `-${letter}`) : [];
    return option ? [option, ...letters] : [];
  });
}

/** The arguments of a command that look like paths, without a test's `::name`. */
export function pathsOf({ name, words }: NamedCommand): string[] {
  return words
    .slice(1)
    .map((word) => word.replace(/::.*/s, ''))
    .filter((word) => /^[^\s-]\S*$/.test(word) && (name === 'cd' || /\/|\.[a-z]\w*$/i.test(word)));
}

/** The shell could not start it, or its wrapper, such as `timeout`. */
function startFault({ wrappers, words: [program = ''] }: NamedCommand, lines: string[]): Fault | undefined {
  const missing = blamed(NO_PROGRAM, lines);
  const word = [...wrappers, program].find((each) => missing.includes(each));
  if (word) return { cause: 'no-program', word };

  return blamed(NOT_EXECUTABLE, lines).includes(program)
    ? { cause: 'not-executable', word: program }
    : undefined;
}

function usageFault(command: NamedCommand, allLines: string[], script: NamedCommand[]): Fault | undefined {
  const { name, words, isGeneric } = command;
  if (words.some((word) => word === '--help' || word === 'help')) return undefined;

  // Many commands have a `-n`, so a line that another signs is not about this one.
  const others = script.map(programOf).filter((program) => program !== programOf(command));
  const lines = allLines.filter((line) => !others.some((program) => line.startsWith(`${program}: `)));
  const signed = lines.filter((line) => line.split(':', 1)[0]?.endsWith(programOf(command)));

  const among = (candidates: string[], cause: Fault['cause'], named: string[]): Fault | undefined => {
    const word = candidates.find((candidate) => named.includes(candidate));
    return word ? { cause, word } : undefined;
  };
  const subcommands = name.split(' ').slice(1);
  const options = blamed(NO_OPTION, isGeneric && !name.startsWith('git') ? signed : lines);

  return (
    among(name.includes(' -m ') ? subcommands : [], 'no-module', blamed(NO_MODULE, lines)) ??
    among(optionsOf(command), 'no-option', options.flatMap(spellingsOf)) ??
    missingPath(command, lines) ??
    among(subcommands, 'no-subcommand', blamed(NO_SUBCOMMAND, lines)) ??
    among(isGeneric || words.includes('-h') ? [] : words, 'bad-usage', [
      ...blamed([...NO_OPTION, ...NO_SUBCOMMAND], lines),
      ...blamed(USAGE, lines.slice(0, 1)),
    ])
  );
}

function missingPath(command: NamedCommand, lines: string[]): Fault | undefined {
  // The first word of such a line is the program that speaks.
  const named = lines
    .filter((line) => NO_PATH.test(line))
    .flatMap((line) => line.split(/[\s'"`‘’:]+/).slice(1));

  const word = pathsOf(command).find((path) =>
    named.some((each) => each === path || each.endsWith(`/${path.replace(/^\.\//, '')}`)),
  );
  return word ? { cause: 'no-path', word } : undefined;
}

/** After a failure, what follows `&&` may never have started. */
function thoseThatRan(commands: JudgedCommand[], exitCode: number | undefined): JudgedCommand[] {
  const culprit = commands.findIndex(({ fault }) => fault);
  if (culprit < 0 && !exitCode) return commands;

  const lastSure = culprit < 0 ? Math.max(0, commands.findIndex(isParticular)) : culprit;
  const firstUnsure = commands.findIndex(({ isConditional }, index) => index > lastSure && isConditional);
  return commands.filter(({ fault }, index) => fault || firstUnsure < 0 || index < firstUnsure);
}

function blamed(patterns: RegExp[], lines: string[]): string[] {
  return lines.flatMap((line) => patterns.flatMap((pattern) => pattern.exec(line)?.[1] ?? []));
}

/** Programs quote an option with its dashes or without. */
function spellingsOf(option: string): string[] {
  const bare = option.replace(/^-+/, '');
  return [`-${bare}`, `--${bare}`];
}

const isParticular = ({ isGeneric }: NamedCommand) => !isGeneric;
const programOf = ({ name }: NamedCommand) => name.split(' ', 1)[0] ?? '';
