import { type RunOptions, runToEnd } from './process-group.js';

const SHELL = process.platform === 'win32' ? ['cmd', '/c'] : ['sh', '-c'];
const SHOWN_LINES = 30;
const SHOWN_BYTES = 3000;
/** The shell's codes for a program that cannot be run or found. */
const CANNOT_RUN = [126, 127];

export interface CommandFailure {
  /** How it ended, with the end of its output. It reads on from the command's name. */
  text: string;
  /** False where it says nothing of the code: the program is missing, or it never ended. */
  hasRun: boolean;
}

/** Runs shell text, or a program with its arguments, under a time limit. Nothing if it exits 0. */
export async function failureOf(
  command: string | readonly string[],
  { seconds, ...options }: RunOptions & { seconds: number },
): Promise<CommandFailure | undefined> {
  const limit = AbortSignal.timeout(Math.ceil(seconds * 1000));
  const signal = options.signal ? AbortSignal.any([options.signal, limit]) : limit;
  const line = typeof command === 'string' ? [...SHELL, command] : command;

  try {
    const run = await runToEnd(line, { ...options, signal, maxOutputBytes: SHOWN_BYTES });
    if (run.kind === 'not_started') return { text: `did not run: ${run.reason}`, hasRun: false };
    if (run.code === 0) return undefined;

    const output = `${run.stdout}${run.stderr}`.trim().split('\n').slice(-SHOWN_LINES).join('\n');
    const text = `ended with ${run.signal ?? `exit code ${run.code}`}.\n${output}`.trim();
    return { text, hasRun: !CANNOT_RUN.includes(run.code ?? 0) };
  } catch (error) {
    if (!limit.aborted) throw error;
    return { text: `did not end within ${seconds} seconds.`, hasRun: false };
  }
}
