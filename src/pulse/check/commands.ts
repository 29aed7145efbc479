import { redact } from '../../base/redaction.js';
import type { StartOptions } from '../../system/process-group.js';
import { failureOf } from '../../system/shell.js';
import type { Workspace } from '../workspace.js';

export interface CommandResult {
  name: string;
  command: string;
  ok: boolean;
  /** Why it failed, with the end of its output. */
  failure?: string;
  /** All that a failed command printed, or the last 200,000 characters. */
  output?: string;
}

export interface CommandOptions {
  signal?: AbortSignal;
  /** Called before each of the team's commands starts. */
  onCommand?(name: string): void;
}

/** How commands are started, and what hides the secrets that they can read. */
export type Start = StartOptions & { mask?(text: string): string };

const MAX_OUTPUT = 200_000;

/** Runs commands from the settings one after another, in the checkout's root. `start` says how, where that matters. */
export async function runCommands(
  { root, settings }: Workspace,
  commands: Record<string, string | undefined>,
  { signal, onCommand, start }: CommandOptions & { start?(): Promise<Start> },
): Promise<CommandResult[]> {
  const results: CommandResult[] = [];

  for (const [name, command] of Object.entries(commands)) {
    if (!command) continue;

    onCommand?.(name);
    const { mask = redact, ...options } = (await start?.()) ?? {};
    let output = '';
    const failure = await failureOf(command, {
      ...options,
      cwd: root,
      seconds: settings.commandSeconds,
      signal,
      onOutput(text) {
        output = (output + text).slice(-MAX_OUTPUT);
      },
    });

    const failed = failure && { failure: `${name} (${command}) ${mask(failure.text)}`, output: mask(output) };
    results.push({ name, command, ok: !failure, ...failed });
  }
  return results;
}
