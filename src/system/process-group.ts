import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { setTimeout as sleep } from 'node:timers/promises';
import { underBubblewrap } from './confinement/bubblewrap.js';
import type { Confinement } from './confinement/confinement.js';
import { underSeatbelt } from './confinement/seatbelt.js';

const GRACE_MS = 2000;
const POLL_MS = 20;
const MAX_OUTPUT_BYTES = 1_000_000;
const HAS_GROUPS = process.platform !== 'win32';

/** Waits for the end of its input, which comes however we die, and then ends the group `$1`. */
const WATCHDOG = `
  read -r _
  kill -TERM "-$1" || exit
  for _ in 1 2 3 4 5 6 7 8 9 10; do sleep 0.2; kill -0 "-$1" || exit; done
  kill -KILL "-$1"
`;

export interface StartOptions {
  cwd?: string;
  /** The child's whole environment. Ours, if left out. */
  env?: NodeJS.ProcessEnv;
  /** Where the system cannot enforce it, the program is not started. A confined one that is missing exits 127. */
  confinement?: Confinement;
  signal?: AbortSignal;
}

export type Ending =
  /** `code` is null where a signal ended it. */
  | { kind: 'exited'; code: number | null; signal: NodeJS.Signals | null }
  | { kind: 'not_started'; reason: string };

export interface ProcessGroup {
  /** All three streams are pipes. Read `stdout` and `stderr`, or the child blocks once they fill. */
  child: ChildProcessWithoutNullStreams;
  /** Resolves when the child, and all that it started, has gone. Never rejects. */
  ended: Promise<Ending>;
  close(): Promise<void>;
}

/**
 * Starts a program without a shell. It and all that it starts are ended (SIGTERM, then SIGKILL after 2 s)
 * on abort, on `close`, when the program itself exits, and when this process dies, even by SIGKILL.
 * One that leaves the group is ended only under confinement on Linux. Windows has no process groups, so there the
 * program alone is ended.
 */
export function startProcessGroup(command: readonly string[], options: StartOptions = {}): ProcessGroup {
  const { cwd, env, signal } = options;
  signal?.throwIfAborted();

  const [program = '', ...args] = confined(command, options);
  const child = spawn(program, args, { cwd, env, detached: HAS_GROUPS });
  const watchdog = startWatchdog(child);
  // A program may exit without reading its input.
  child.stdin.on('error', () => {});

  let ending: Promise<void> | undefined;
  const end = () => {
    ending ??= endGroup(child).then(() => void watchdog?.kill('SIGKILL'));
    return ending;
  };
  signal?.addEventListener('abort', end);

  const ended = new Promise<Ending>((resolve) => {
    child.on('error', (error) => resolve(notStarted(program, error)));
    child.on('exit', (code, signal) => resolve({ kind: 'exited', code, signal }));
  }).finally(() => {
    signal?.removeEventListener('abort', end);
    return end();
  });

  return { child, ended, close: async () => void (await Promise.all([end(), ended])) };
}

export interface RunOptions extends StartOptions {
  /** Written to its standard input, which is then closed. */
  input?: string;
  /** For each of the two streams. Past it, the end is kept, since that is where a failure shows. */
  maxOutputBytes?: number;
  /** Takes all that it prints, as it comes. */
  onOutput?(text: string, stream: 'stdout' | 'stderr'): void;
}

export type Finished = Ending & { stdout: string; stderr: string; stdoutWasCut: boolean };

/** Runs a program to its end. Rejects only on abort, with the signal's reason, once the group has gone. */
export async function runToEnd(command: readonly string[], options: RunOptions = {}): Promise<Finished> {
  const { input, signal, maxOutputBytes = MAX_OUTPUT_BYTES } = options;

  let group: ProcessGroup;
  try {
    group = startProcessGroup(command, options);
  } catch (error) {
    signal?.throwIfAborted();
    return { ...notStarted(command[0] ?? '', error as Error), stdout: '', stderr: '', stdoutWasCut: false };
  }

  const { child, ended } = group;
  const stdout = keepTail(child.stdout, maxOutputBytes);
  const stderr = keepTail(child.stderr, maxOutputBytes);
  for (const name of options.onOutput ? (['stdout', 'stderr'] as const) : []) {
    const decoder = new StringDecoder();
    child[name].on('data', (chunk: Buffer) => options.onOutput?.(decoder.write(chunk), name));
  }
  const drained = new Promise((resolve) => child.on('close', resolve));
  child.stdin.end(input);

  const ending = await ended;
  // A daemon that left the group can hold the pipes open for ever.
  await Promise.race([drained, sleep(GRACE_MS, undefined, { ref: false })]);
  child.stdout.destroy();
  child.stderr.destroy();

  signal?.throwIfAborted();
  return { ...ending, stdout: stdout.text(), stderr: stderr.text(), stdoutWasCut: stdout.wasCut() };
}

function confined(command: readonly string[], options: StartOptions): readonly string[] {
  const { confinement, cwd = '.', env = process.env } = options;
  if (!confinement) return command;

  const { rules, hasOwnSandbox } = confinement;
  if (process.platform === 'darwin') return hasOwnSandbox ? command : underSeatbelt(command, rules);
  return underBubblewrap(command, rules, { cwd: resolve(cwd), env });
}

function startWatchdog({ pid }: ChildProcess): ChildProcess | undefined {
  if (!pid || !HAS_GROUPS) return undefined;

  const watchdog = spawn('/bin/sh', ['-c', WATCHDOG, 'formicary-watchdog', String(pid)], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // An image without a shell loses this last resort, and nothing else.
  return watchdog.on('error', () => {});
}

async function endGroup(child: ChildProcess): Promise<void> {
  const deadline = performance.now() + GRACE_MS;

  let isAlive = signalGroup(child, 'SIGTERM');
  while (isAlive && performance.now() < deadline) {
    await sleep(POLL_MS);
    isAlive = signalGroup(child, 0);
  }
  if (isAlive) signalGroup(child, 'SIGKILL');
}

/** Whether anyone was there to receive it. */
function signalGroup(child: ChildProcess, signal: NodeJS.Signals | 0): boolean {
  if (!child.pid) return false;

  try {
    return HAS_GROUPS ? process.kill(-child.pid, signal) : child.kill(signal);
  } catch {
    return false;
  }
}

const START_FAULTS: Record<string, string> = {
  ENOENT: 'the program or its working folder was not found',
  EACCES: 'permission was denied',
  E2BIG: 'its arguments are too long',
};

function notStarted(program: string, error: NodeJS.ErrnoException): Ending {
  const cause = START_FAULTS[error.code ?? ''] ?? error.message;
  return { kind: 'not_started', reason: `${program} could not be started: ${cause}.` };
}

function keepTail(stream: Readable, maxBytes: number) {
  let chunks: Buffer[] = [];
  let kept = 0;
  let total = 0;
  const tail = () => Buffer.concat(chunks).subarray(-maxBytes);

  stream.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    kept += chunk.length;
    total += chunk.length;

    if (kept > 2 * maxBytes) {
      chunks = [tail()];
      kept = maxBytes;
    }
  });
  return { text: () => tail().toString(), wasCut: () => total > maxBytes };
}
