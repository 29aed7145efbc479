import { z } from 'zod';
import { Secrets } from '../base/secrets.js';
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
      default: commandLine.optional(),
      overrides: z.record(z.string(), commandLine).optional(),
      env: z.array(variableName).optional().describe('The variables to pass on to it.'),
    }),
  ])
  .describe('A program that gets each result as JSON on stdin, and exits 0 to pass it.');

export function commandCheck(
  settings: z.output<typeof checkSettingsSchema>,
  cwd: string,
  secrets = new Secrets([]),
) {
  const {
    default: usual,
    overrides = {},
    env: named,
  } = Array.isArray(settings) ? { default: settings } : settings;

  return async ({ signal, ...request }: CheckRequest): Promise<CheckResult> => {
    const override = Object.entries(overrides).find(([name]) => sameName(name, request.subtask.capability));
    const command = override?.[1] ?? usual;
    if (!command) return true;

    const env = shortEnvironment(named);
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
