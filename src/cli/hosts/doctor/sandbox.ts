import { z } from 'zod';
import { probeConfinement } from '../../../system/confinement/probe.js';
import { sandboxOptionsOf, sandboxSettingsSchema } from '../../../system/confinement/settings.js';
import { usualRules } from '../../../system/confinement/usual-rules.js';
import type { Project } from '../../../system/locate.js';
import { readSection } from '../../../system/yaml-file.js';
import { type Finding, ok, problem, warning } from './finding.js';

const workSchema = z.looseObject({ sandbox: sandboxSettingsSchema.optional() });

export async function examineSandbox(project: Project): Promise<Finding[]> {
  const work = readSection(project, 'work', workSchema);
  if (!sandboxOptionsOf(work.sandbox).confine) {
    return [warning('It is off, so `formicary work` runs agents with all your rights. See work.sandbox.')];
  }

  const fault = await probeConfinement(usualRules());
  if (!fault) return [ok('A trial program could write only in its own folder, and read no hidden file.')];

  // Someone who uses only trails or pulse has nothing to mend.
  const finding = Object.keys(work).length > 0 ? problem : warning;
  return [finding(`\`formicary work\` cannot confine agents here. ${fault}`)];
}
