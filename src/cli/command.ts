import { type Command, InvalidArgumentError, Option } from 'commander';

/**
 * What a file in cli/ exports: it gives a command that is already named its arguments and its action.
 * `words` follow the command's name, so that a group can load just one of its own subcommands.
 */
export type Define = (command: Command, words: readonly string[]) => void | Promise<void>;

export interface Subcommand {
  summary: string;
  load(): Promise<{ define: Define }>;
}

/** Lists every subcommand for `--help`, and loads only the one that `words` names. */
export async function addSubcommands(
  parent: Command,
  subcommands: Record<string, Subcommand>,
  words: readonly string[],
): Promise<void> {
  const [wanted, ...rest] = words[0] === 'help' ? words.slice(1) : words;

  for (const [name, { summary, load }] of Object.entries(subcommands)) {
    const command = parent.command(name).description(summary);
    if (name === wanted) await (await load()).define(command, rest);
  }
}

/** Ends a command's `--help` with examples. */
export function examples(command: Command, ...lines: readonly string[]): Command {
  return command.addHelpText('after', `\nExample:\n${lines.map((line) => `  ${line}`).join('\n')}`);
}

/** Parses an option that takes a number in a range. */
export function numberIn(least: number, most = Number.POSITIVE_INFINITY): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? Number.NaN : Number(text);
    if (value >= least && value <= most && Number.isFinite(value)) return value;

    const range = Number.isFinite(most) ? `from ${least} to ${most}` : `of at least ${least}`;
    throw new InvalidArgumentError(`Give a number ${range}.`);
  };
}

export function wholeNumberIn(least: number, most?: number): (text: string) => number {
  return (text) => {
    const value = numberIn(least, most)(text);
    if (Number.isSafeInteger(value)) return value;
    throw new InvalidArgumentError('Give a whole number.');
  };
}

export const jsonOption = () => new Option('--json', 'print the result as JSON');
