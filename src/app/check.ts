import { z } from 'zod';
import type { Secrets } from '../base/secrets.js';
import { sameName } from '../council/names.js';
import type { CheckRequest, CheckResult } from '../council/options.js';
import { shortEnvironment } from '../system/environment.js';
import { runToEnd } from '../system/process-group.js';
import { commandLine, variableName } from '../system/setting-types.js';

/** The end of a failing command's output is where it says why. */
const REASON_CHARACTERS = 2000;

export const checkSettingsSchema = z
  .union([
    commandLine,
    z.strictObject({
      default: commandLine.optional().describe('The program, where no override applies.'),
      overrides: z.record(z.string(), commandLine).optional().describe('Programs by capability.'),
      env: z.array(variableName).optional().describe('The variables to pass on to it.'),
    }),
  ])
  .describe('A program that gets each result as JSON on stdin, and exits 0 to pass it.');

type CheckSettings = z.output<typeof checkSettingsSchema>;

export function checkCommandFor(
  settings: CheckSettings | undefined,
  capability: string,
): string[] | undefined {
  if (!settings || Array.isArray(settings)) return settings;

  const override = Object.entries(settings.overrides ?? {}).find(([name]) => sameName(name, capability));
  return override?.[1] ?? settings.default;
}

export function checkVariablesOf(settings: CheckSettings | undefined): string[] {
  return Array.isArray(settings) ? [] : (settings?.env ?? []);
}

export function commandCheck(settings: CheckSettings, cwd: string, secrets: Secrets) {
  return async ({ signal, ...request }: CheckRequest): Promise<CheckResult> => {
    const command = checkCommandFor(settings, request.subtask.capability);
    if (!command) return true;

    const env = shortEnvironment(checkVariablesOf(settings));
    const run = await runToEnd(command, { cwd, env, signal, input: JSON.stringify(request) });
    if (run.kind === 'not_started') throw new Error(run.reason);
    if (run.code === 0) return true;

    const output = secrets.mask(`${run.stdout}\n${run.stderr}`).trim().slice(-REASON_CHARACTERS);
    return {
      ok: false,
      reason: `The check ended with ${run.signal ?? `exit ${run.code}`}.\n${output}`.trim(),
    };
  };
}
