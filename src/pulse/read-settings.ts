import { existsSync } from 'node:fs';
import { z } from 'zod';
import { quoteForShell } from '../base/quoting.js';
import type { Project } from '../system/locate.js';
import { commandLine } from '../system/setting-types.js';
import { readYamlFile } from '../system/yaml-file.js';
import { type PulseSettings, pulseSettingsSchema } from './settings.js';

/** Of the other sections only the test command is read. Their mistakes are for their own parts to report. */
const fileSchema = z.object({
  pulse: z.prefault(pulseSettingsSchema, {}),
  work: z
    .object({ test: z.string().trim().min(1) })
    .optional()
    .catch(undefined),
  check: z
    .union([commandLine, z.object({ default: commandLine }).transform((check) => check.default)])
    .optional()
    .catch(undefined),
});

/** A project names its test command once: in `pulse.test`, or else in `work.test` or `check`. */
export function readSettings({ settingsFile }: Project): PulseSettings {
  const { pulse, work, check } = existsSync(settingsFile)
    ? readYamlFile(settingsFile, fileSchema)
    : fileSchema.parse({});
  return { ...pulse, test: pulse.test ?? work?.test ?? check?.map(quoteForShell).join(' ') };
}

/** The test command for one item, which fills in `{item}`. */
export function testCommand({ test }: PulseSettings, item: string): string | undefined {
  return test?.replaceAll('{item}', () => quoteForShell(item));
}
