import { type Command, Option } from 'commander';
import { withWork } from '../../app/work/open-work.js';
import type { Caller } from '../../app/work/operations.js';
import type { ProjectWork, WorkOptions } from '../../app/work/project-work.js';
import { numberIn, wholeNumberIn } from '../command.js';
import { type ProjectOptions, projectFor } from '../council/project.js';
import { userName } from '../council/ruling.js';
import { isRunByHost } from '../pulse/host-marks.js';
import { Progress } from './progress.js';

const INTERRUPTED = 130;

export interface Limits {
  maxUsd?: number;
  maxItems?: number;
}

export interface Session {
  work: ProjectWork;
  caller: Caller;
  progress: Progress;
}

const maxUsdOption = () =>
  new Option('--max-usd <amount>', 'the most that all it starts or resumes may cost').argParser(numberIn(0));

export function takesLimits(command: Command): Command {
  return command
    .addOption(maxUsdOption())
    .option('--max-items <count>', 'the most items to start or resume', wholeNumberIn(0));
}

export function hasLimit({ maxUsd, maxItems }: Limits): boolean {
  return maxUsd !== undefined || maxItems !== undefined;
}

/** Opens the project's work, with progress on stderr. Ctrl-C aborts the caller's signal, and the command exits 130. */
export async function inSession(
  options: ProjectOptions & { by?: string } & Pick<WorkOptions, 'create'>,
  use: (session: Session) => Promise<void>,
): Promise<void> {
  const interrupt = new AbortController();
  const { signal } = interrupt;
  const progress = new Progress();
  process.once('SIGINT', () => interrupt.abort());

  const opening: WorkOptions = {
    create: options.create ?? false,
    isAgent: isRunByHost() || undefined,
    onNote: (text) => progress.note(text),
    onEntry: (id, entry) => progress.entry(id, entry),
  };
  try {
    await withWork(projectFor(options), opening, (work) =>
      use({ work, progress, caller: { by: options.by ?? userName(), signal } }),
    );
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  if (signal.aborted) process.exitCode = INTERRUPTED;
}
