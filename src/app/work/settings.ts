import { z } from 'zod';
import { nameSchema } from '../../council/task.js';
import { sandboxSettingsSchema } from '../../system/confinement/settings.js';

const text = z.string().trim().min(1);
const innerPath = text.refine(
  (path) => !/^([/\\:]|[a-z]:|\.[/\\]?$)|(^|[/\\])\.\.([/\\]|$)/i.test(path),
  "Give a path inside the project, from the project's root",
);

/** The `work:` section of formicary.yaml. */
export const workSettingsSchema = z.strictObject({
  setup: text
    .optional()
    .describe(
      'A shell command that prepares a new workspace, such as npm ci. It may create only what git ignores.',
    ),
  copy: z
    .array(innerPath)
    .default([])
    .describe(
      'Ignored files or folders to copy from your checkout before the set-up. They are never committed, and reviewers get none.',
    ),
  test: text
    .optional()
    .describe(
      "The shell command that tests one item, in place of pulse.test. {item} is the item's id, for a suite in which several items have failing tests.",
    ),
  protect: z
    .array(innerPath)
    .optional()
    .describe('Globs of the existing files that an attempt may not change, unless its item names them.'),
  agents: z.array(nameSchema).min(1).optional().describe('The only agents that see the code. Default: all.'),
  capability: nameSchema
    .optional()
    .describe(
      "The skill that a leader needs, by which reputation and the quorum's overrides go. Default: coding if an agent that can edit has it, or else general.",
    ),
  autoMerge: z
    .boolean()
    .default(false)
    .describe('Whether work merges each change that has no flag by itself.'),
  shareOutcomes: z
    .boolean()
    .default(true)
    .describe(
      "Whether the agents' results and costs are exchanged with teammates' clones, through the git remote.",
    ),
  sandbox: sandboxSettingsSchema.optional(),
});
