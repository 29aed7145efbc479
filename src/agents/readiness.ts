import { resolve } from 'node:path';
import { messageOf } from '../base/errors.js';
import { runToEnd } from '../system/process-group.js';
import { secretIn } from './faults.js';
import { type ConnectOptions, launchOptions } from './launch.js';
import { presets } from './presets/presets.js';
import { isInstalled, MAX_REASON, notInstalled } from './program.js';
import { type AgentSettings, addressOf, type CommandSettings, keyEnvOf, programOf } from './settings.js';

const TIMEOUT_MS = 60_000;

/** Why an agent could not work in the folder `root`, as far as that shows without giving it a prompt. */
export async function whyNotReady(
  settings: AgentSettings,
  { signal: cancel, ...options }: ConnectOptions & { signal: AbortSignal },
): Promise<string | undefined> {
  const { a2a, model } = settings;
  const program = programOf(settings);
  const signal = AbortSignal.any([cancel, AbortSignal.timeout(TIMEOUT_MS)]);

  try {
    if (program) return await whyProgramIsNotReady(settings, program, options, signal);
    if (a2a) await (await import('./a2a/dial.js')).dial(addressOf(a2a), signal);

    const keyEnv = model && keyEnvOf(model);
    if (keyEnv) secretIn(keyEnv);
    return undefined;
  } catch (error) {
    cancel.throwIfAborted();
    return signal.aborted ? 'It did not answer within a minute.' : messageOf(error);
  }
}

async function whyProgramIsNotReady(
  settings: AgentSettings,
  command: CommandSettings,
  options: ConnectOptions,
  signal: AbortSignal,
): Promise<string | undefined> {
  const cwd = resolve(options.root, command.cwd ?? '.');
  const programs = [command.run, command.review].flatMap((line) =>
    Array.isArray(line) ? line.slice(0, 1) : [],
  );
  const missing = programs.find((program) => !isInstalled(program, cwd));
  if (missing) return notInstalled(missing);

  const start = { ...launchOptions(settings, options, { cwd }), cwd, signal };
  if (settings.acp && command.preflight === undefined) {
    return (await import('./acp/ask-acp.js')).whyAcpIsNotReady(command.run, start);
  }

  const test = logInTestOf(command);
  if (!test) return undefined;

  const run = await runToEnd(test.line, start);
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
