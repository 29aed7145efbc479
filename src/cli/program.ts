import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { FormicaryError } from '../base/errors.js';
import { addSubcommands, examples } from './command.js';
import { commands } from './commands.js';
import { inert, note, print } from './output.js';

const WRONG_USE = 2;

/** The command, with the one subcommand that `words` names defined in full. */
export async function programFor(words: readonly string[]): Promise<Command> {
  const program = new Command('formicary')
    .description(manifest.description)
    .version(manifest.version)
    .enablePositionalOptions()
    .showHelpAfterError('Add --help to see how it is used.')
    .exitOverride();

  examples(
    program,
    'formicary init',
    'formicary work --task "Accept a leading + in numbers" --max-usd 5',
    'formicary review TASK-001',
    'formicary merge TASK-001',
  );
  await addSubcommands(program, commands, words);
  return program;
}

export async function runProgram(words: readonly string[]): Promise<void> {
  // `formicary … | head` closes the pipe early, which is no failure.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });

  try {
    if (words[0] === '--complete') return await complete(words.slice(1));

    const program = await programFor(words);
    await program.parseAsync(words, { from: 'user' });
  } catch (error) {
    process.exitCode = explain(error);
  }
}

async function complete(words: readonly string[]): Promise<void> {
  const { candidatesFor } = await import('./completion/candidates.js');
  for (const word of await candidatesFor(await programFor(words.slice(0, -1)), words)) print(word);
}

/** Words a user's mistake and returns its exit code. Anything else is our bug, and keeps its stack. */
function explain(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : WRONG_USE;

  const isSystemRefusal = error instanceof Error && 'syscall' in error;
  if (!(error instanceof FormicaryError || isSystemRefusal)) throw error;

  note(inert(error.message));
  return WRONG_USE;
}
