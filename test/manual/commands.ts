import { programFor } from '../../src/cli/program.js';

/** Every command that does something, with the words that name it. */
export async function allCommands(words = []) {
  const command = words.reduce(
    (parent, word) => parent.commands.find((each) => each.name() === word),
    await programFor(words),
  );
  if (command.commands.length === 0) return [{ words, command }];

  const children = await Promise.all(command.commands.map((each) => allCommands([...words, each.name()])));
  return children.flat();
}
