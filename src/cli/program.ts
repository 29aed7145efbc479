import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { FormicaryError } from '../base/errors.js';
import { clusterCommands } from './cluster/commands.js';
import { addSubcommands, type Subcommand } from './command.js';
import { councilCommands } from './council/commands.js';
import { hostCommands } from './hosts/commands.js';
import { inert, note } from './output.js';
import { serverCommands } from './server/commands.js';
import { workCommands } from './work/commands.js';

const WRONG_USE = 2;

const subcommands: Record<string, Subcommand> = {
  ...workCommands,
  ...councilCommands,
  trails: { summary: 'See and steer what trails have learned', load: () => import('./trails/index.js') },
  pulse: { summary: 'Work with the shared backlog', load: () => import('./pulse/index.js') },
  ...hostCommands,
  ...serverCommands,
  ...clusterCommands,
};

/** The command, with the one subcommand that `words` names defined in full. */
export async function programFor(words: readonly string[]): Promise<Command> {
  const program = new Command('formicary')
    .description(manifest.description)
    .version(manifest.version)
    .enablePositionalOptions()
    .showHelpAfterError('Add --help to see how it is used.')
    .exitOverride();

  await addSubcommands(program, subcommands, words);
  return program;
}

export async function runProgram(words: readonly string[]): Promise<void> {
  // `formicary … | head` closes the pipe early, which is no failure.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });

  try {
    const program = await programFor(words);
    await program.parseAsync(words, { from: 'user' });
  } catch (error) {
    process.exitCode = explain(error);
  }
}

/** Words a user's mistake and returns its exit code. Anything else is our bug, and keeps its stack. */
function explain(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : WRONG_USE;

  const isSystemRefusal = error instanceof Error && 'syscall' in error;
  if (!(error instanceof FormicaryError || isSystemRefusal)) throw error;

  note(inert(error.message));
  return WRONG_USE;
}
