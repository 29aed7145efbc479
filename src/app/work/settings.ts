import { z } from 'zod';
import { nameSchema } from '../../council/task.js';

/** Tests, and what decides which of them run. */
const USUALLY_PROTECTED = [
  '**/test/**',
  '**/tests/**',
  '**/__tests__/**',
  '**/spec/**',
  '**/*.test.*',
  '**/*.spec.*',
  '**/*_test.*',
  '**/test_*.py',
  '**/conftest.py',
  '**/*.feature',
  '**/package.json',
  '**/jest.config.*',
  '**/vitest.config.*',
  '**/pytest.ini',
  'Makefile',
];

const text = z.string().trim().min(1);
const innerPath = text.refine(
  (path) => !/^([/\\:]|[a-z]:|\.[/\\]?$)|(^|[/\\])\.\.([/\\]|$)/i.test(path),
  "Give a path inside the project, from the project's root",
);

/** The `work:` section of formicary.yaml. */
export const workSettingsSchema = z.strictObject({
  setup: text.optional().describe('A shell command that prepares a new worktree, such as npm ci.'),
  copy: z.array(innerPath).default([]).describe('Ignored files or folders to copy into a new worktree.'),
  test: text
    .optional()
    .describe("The shell command that tests one item, in place of pulse.test. {item} is the item's id."),
  protect: z
    .array(innerPath)
    .default(USUALLY_PROTECTED)
    .describe('Globs of the existing files that an attempt may not change, unless its item names them.'),
  agents: z.array(nameSchema).min(1).optional().describe('The only agents that see the code. Default: all.'),
  capability: nameSchema
    .optional()
    .describe(
      'The skill that a leader needs. Default: coding if an agent that can edit has it, or else general.',
    ),
});

export type WorkSettings = z.output<typeof workSettingsSchema>;
