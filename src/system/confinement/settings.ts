import { z } from 'zod';
import { variableName } from '../setting-types.js';

const paths = z.array(z.string().trim().min(1)).optional();

const optionsSchema = z.strictObject({
  writable: paths.describe("More paths to write to. Each starts at /, at ~ or at the project's root."),
  readable: paths.describe('Paths to read that would be hidden, such as ~/.aws.'),
  env: z.array(variableName).optional().describe('More variables for agents, the set-up and the tests.'),
  confine: z.boolean().optional().describe('False is the same as off, for use beside env.'),
});

/** `work.sandbox` in formicary.yaml. */
export const sandboxSettingsSchema = z
  .union([z.enum(['on', 'off']), z.boolean(), optionsSchema])
  .describe('How the system confines attempts, set-up, checks and reviews. With off, it does not.');

export type SandboxSettings = z.output<typeof sandboxSettingsSchema>;

/** The long form. */
export function sandboxOptionsOf(settings: SandboxSettings = 'on') {
  const given = typeof settings === 'object' ? settings : { confine: settings === 'on' || settings === true };
  const { writable = [], readable = [], env = [], confine = true }: z.output<typeof optionsSchema> = given;

  return { writable, readable, env, confine };
}
