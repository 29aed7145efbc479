import { resolve } from 'node:path';
import { messageOf } from '../base/errors.js';
import { runToEnd } from '../system/process-group.js';
import { secretIn } from './faults.js';
import { keyEnvOf } from './model/work.js';
import { presets } from './presets/presets.js';
import { isInstalled, MAX_REASON, notInstalled } from './program.js';
import { type AgentSettings, addressOf, type CommandSettings, commandSettingsOf } from './settings.js';

const TIMEOUT_MS = 60_000;

/** Why an agent could not work in the folder `root`, as far as that shows without giving it a prompt. */
export async function whyNotReady(
  { a2a, command, model }: AgentSettings,
  { root, signal: cancel }: { root: string; signal: AbortSignal },
): Promise<string | undefined> {
  const signal = AbortSignal.any([cancel, AbortSignal.timeout(TIMEOUT_MS)]);

  try {
    if (command) return await whyCommandIsNotReady(commandSettingsOf(command), root, signal);
    if (a2a) await (await import('./a2a/dial.js')).dial(addressOf(a2a), signal);

    const keyEnv = model && keyEnvOf(model);
    if (keyEnv) secretIn(keyEnv);
    return undefined;
  } catch (error) {
    cancel.throwIfAborted();
    return messageOf(error);
  }
}

async function whyCommandIsNotReady(
  command: CommandSettings,
  root: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const cwd = resolve(root, command.cwd ?? '.');
  const programs = [command.run, command.review].flatMap((line) =>
    Array.isArray(line) ? line.slice(0, 1) : [],
  );
  const missing = programs.find((program) => !isInstalled(program, cwd));
  if (missing) return notInstalled(missing);

  const test = logInTestOf(command);
  if (!test) return undefined;

  const run = await runToEnd(test.line, { cwd, signal });
  if (run.kind === 'not_started') return run.reason;
  if (run.code === test.readyExitCode) return undefined;

  const said = `${run.stdout}\n${run.stderr}`.trim().split('\n').at(-1)?.slice(-MAX_REASON) ?? '';
  return `It does not seem to be logged in: \`${test.line.join(' ')}\` ended with ${run.signal ?? run.code}. ${said}`.trim();
}

function logInTestOf({ run, preset, preflight }: CommandSettings) {
  if (preflight !== undefined) return preflight && { line: preflight, readyExitCode: 0 };

  const test = preset && presets[preset].logIn();
  return test && { line: [...run.slice(0, 1), ...test.args], readyExitCode: test.readyExitCode };
}
