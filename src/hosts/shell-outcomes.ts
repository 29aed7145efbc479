import { type NamedCommand, nameCommands } from './shell-names.js';

export interface ShellResult {
  output: string;
  /** Not every host reports it. */
  exitCode?: number | undefined;
}

const NOT_FOUND = 127;
/** A complaint stands at the start of the output or, after earlier commands, at its end. */
const EDGE_LENGTH = 2000;

/** How shells say that a program cannot run. Each captures the program. */
const CANNOT_RUN = [
  /(?:^|: )(\S+): (?:command )?not found$/gm,
  /command not found: (\S+)/g,
  /sh: (?:line \d+: )?(\S+): (?:No such file or directory|Permission denied)/g,
];

/** How programs say that they were used wrongly. Each captures the word at fault. */
const BAD_USAGE = [
  /(?:unknown|unrecogni[sz]ed|invalid|unexpected|no such|missing) (?:sub)?(?:command|option|argument|flag|script|task|switch)s?:? ['"`]?([\w:.-]+)/gi,
  /['"`]([\w:.-]+)['"`] (?:is not a \w+ command|not found)/g,
  /No (?:rule to make target|module named) ['"`]?([\w:.-]+)/g,
  /^usage: (\S+)/gi,
];

/**
 * Which of a script's commands ran, and whether each worked as a tool. A red test run or an empty search did
 * its job. Only an unknown command or bad usage is a failure.
 */
export function judgeScript(script: string, result: ShellResult): { name: string; ok: boolean }[] {
  const commands = nameCommands(script);
  const culprit = findCulprit(commands, result);
  const told = commands.filter((command) => !command.isGeneric || command === culprit);

  return thoseThatRan(told, culprit, result).map((command) => ({
    name: command.name,
    ok: command !== culprit,
  }));
}

function findCulprit(commands: NamedCommand[], { output, exitCode }: ShellResult): NamedCommand | undefined {
  const edges = `${output.slice(0, EDGE_LENGTH)}\n${output.slice(-EDGE_LENGTH)}`.trim();
  const blamed = (patterns: RegExp[]) =>
    new Set(patterns.flatMap((pattern) => [...edges.matchAll(pattern)].map(([, word]) => word)));

  const missing = blamed(CANNOT_RUN);
  const unknown = commands.find(({ words }) => missing.has(words[0]));
  if (unknown) return unknown;

  // Alone, a command's exit code is its own. In a pipe, a later command hides it.
  if (exitCode === 0 && commands.length === 1) return undefined;

  const particular = commands.filter(({ isGeneric }) => !isGeneric);
  const misused = blamed(BAD_USAGE);
  const wrong = particular.find(
    ({ words }) => !words.some(asksForHelp) && words.some((word) => misused.has(withoutValue(word))),
  );
  return wrong ?? (exitCode === NOT_FOUND && particular.length === 1 ? particular[0] : undefined);
}

/** After a failure, what follows `&&` may never have started, and earns nothing. */
function thoseThatRan(
  commands: NamedCommand[],
  culprit: NamedCommand | undefined,
  { exitCode }: ShellResult,
) {
  if (!culprit && !exitCode) return commands;

  const lastSure = culprit ? commands.indexOf(culprit) : 0;
  const firstUnsure = commands.findIndex(({ isConditional }, index) => index > lastSure && isConditional);
  return firstUnsure < 0 ? commands : commands.slice(0, firstUnsure);
}

function asksForHelp(word: string): boolean {
  return word === '--help' || word === '-h' || word === 'help';
}

function withoutValue(word: string): string {
  return word.replace(/=.*/s, '');
}
