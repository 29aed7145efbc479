import { type Command, InvalidArgumentError, Option } from 'commander';

/**
 * What a file in cli/ exports: it gives a command that is already named its arguments and its action.
 * `words` follow the command's name, so that a group can load just one of its own subcommands.
 */
export type Define = (command: Command, words: readonly string[]) => void | Promise<void>;

interface Subcommand {
  summary: string;
  load(): Promise<{ define: Define }>;
}

/** Subcommands by name, under the headings of `--help`. */
export type Groups = Record<string, Record<string, Subcommand>>;

/** Lists every subcommand for `--help`, and loads only the one that `words` names. */
export async function addSubcommands(
  parent: Command,
  groups: Groups,
  words: readonly string[],
): Promise<void> {
  const [wanted, ...rest] = words[0] === 'help' ? words.slice(1) : words;

  for (const [heading, subcommands] of Object.entries(groups)) {
    parent.commandsGroup(`${heading}:`);

    for (const [name, { summary, load }] of Object.entries(subcommands)) {
      const command = parent.command(name).description(summary);
      if (name === wanted) await (await load()).define(command, rest);
    }
  }
  // Said last, so that it stands under the last heading.
  parent.helpCommand('help [command]', 'Show how a command is used');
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
