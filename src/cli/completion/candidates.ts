import type { Command } from 'commander';
import { locateProject } from '../../system/locate.js';

/** What the last of `words` could become: a command, a flag, one of a flag's choices, or an item's id. */
export async function candidatesFor(program: Command, words: readonly string[]): Promise<string[]> {
  const typed = words.at(-1) ?? '';
  const { command, rest } = descend(program, words.slice(0, -1));

  const offered = await offeredBy(command, rest, typed);
  return offered.filter((word) => word.toLowerCase().startsWith(typed.toLowerCase()));
}

function descend(command: Command, words: readonly string[]): { command: Command; rest: readonly string[] } {
  const child = command.commands.find((each) => each.name() === words[0]);
  return child ? descend(child, words.slice(1)) : { command, rest: words };
}

async function offeredBy(
  command: Command,
  given: readonly string[],
  typed: string,
): Promise<readonly string[]> {
  const options = command.createHelp().visibleOptions(command);
  const awaitsValue = (flag?: string) => options.find(({ long, required }) => required && long === flag);

  const option = awaitsValue(given.at(-1));
  if (option) return option.argChoices ?? [];
  if (typed.startsWith('-')) return options.flatMap(({ long }) => long ?? []);
  if (command.commands.length > 0) return command.commands.map((each) => each.name());

  const position = given.filter((word, at) => !word.startsWith('-') && !awaitsValue(given[at - 1])).length;
  const argument = command.registeredArguments.find(({ variadic }, at) => at === position || variadic);
  return argument?.name() === 'id' ? idsFor(command) : (argument?.argChoices ?? []);
}

/** Reads this clone alone, since a key press cannot wait for the remote. */
async function idsFor(command: Command): Promise<string[]> {
  if (command.name() === 'work' || command.parent?.name() === 'pulse') {
    const { openPulse } = await import('../../pulse/pulse.js');
    const backlog = await openPulse({ offline: true });
    return (await backlog.list()).map(({ id }) => id);
  }

  const { withWork } = await import('../../app/work/open-work.js');
  const items = await withWork(locateProject(), { create: false }, (work) => work.items.all());
  return items.map(({ id }) => id);
}
