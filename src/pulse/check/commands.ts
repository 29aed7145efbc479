import { runToEnd } from '../../system/process-group.js';
import type { Workspace } from '../workspace.js';

export interface CommandResult {
  name: string;
  command: string;
  ok: boolean;
  /** Why it failed, with the end of its output. */
  failure?: string;
}

export interface CommandOptions {
  signal?: AbortSignal;
  /** Called before each of the team's commands starts. */
  onCommand?(name: string): void;
}

const SHELL = process.platform === 'win32' ? ['cmd', '/c'] : ['sh', '-c'];
const SHOWN_LINES = 15;

/** Runs commands from the settings one after another, in the checkout's root. */
export async function runCommands(
  workspace: Workspace,
  commands: Record<string, string | undefined>,
  { signal, onCommand }: CommandOptions,
): Promise<CommandResult[]> {
  const results: CommandResult[] = [];

  for (const [name, command] of Object.entries(commands)) {
    if (!command) continue;

    onCommand?.(name);
    const failure = await failureOf(workspace, command, signal);
    results.push({ name, command, ok: !failure, failure: failure && `${name} (${command}) ${failure}` });
  }
  return results;
}

async function failureOf(
  { root, settings }: Workspace,
  command: string,
  cancel?: AbortSignal,
): Promise<string | undefined> {
  const limit = AbortSignal.timeout(Math.ceil(settings.commandSeconds * 1000));
  const signal = cancel ? AbortSignal.any([cancel, limit]) : limit;

  try {
    const run = await runToEnd([...SHELL, command], { cwd: root, signal, maxOutputBytes: 4000 });
    if (run.kind === 'not_started') return `did not run: ${run.reason}`;
    if (run.code === 0) return undefined;

    const output = `${run.stdout}${run.stderr}`.trim().split('\n').slice(-SHOWN_LINES).join('\n');
    return `ended with ${run.signal ?? `exit code ${run.code}`}.\n${output}`.trim();
  } catch (error) {
    if (!limit.aborted) throw error;
    return `did not end within ${settings.commandSeconds} seconds.`;
  }
}
