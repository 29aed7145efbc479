import { z } from 'zod';

export const PHASES = [
  'analysis',
  'requirements',
  'architecture',
  'coding',
  'testing',
  'security',
  'release',
] as const;

export type Phase = (typeof PHASES)[number];

const text = z.string().trim().min(1);
const gitName = z.string().regex(/^\w[\w./-]*$/, 'Give a name as git spells it');

const webhook = z.strictObject({
  service: z.enum(['slack', 'teams', 'discord']).describe('Whose incoming webhook it is.'),
  urlEnv: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, 'Give the name of an environment variable, because the URL is a secret')
    .describe("The environment variable that holds the webhook's URL."),
});

export const pulseSettingsSchema = z.strictObject({
  remote: z
    .union([gitName, z.literal(false)])
    .optional()
    .describe(
      'The git remote that carries claims, ids and ideas; false keeps them in this clone. Default: origin, or none where git ignores _devprocess.',
    ),
  main: gitName
    .optional()
    .describe(
      "The branch where finished work lands. Default: the remote's default branch, or else main, master or trunk.",
    ),
  claimHours: z
    .number()
    .positive()
    .max(8760)
    .default(8)
    .describe('How long a claim lasts unless it is renewed.'),
  reviewHours: z
    .number()
    .positive()
    .default(4)
    .describe('How long an item may wait in review before pulse check warns.'),
  unclaimedEdits: z
    .enum(['allow', 'warn', 'refuse'])
    .default('warn')
    .describe('What happens when a connected coding host edits a file with no item claimed.'),
  sign: z.array(z.enum(PHASES)).default(['analysis', 'release']).describe('The gates that a person signs.'),
  build: text.optional().describe('The shell command that builds the project, which the coding gate runs.'),
  test: text
    .optional()
    .describe(
      "The shell command that the testing gate runs. {item} is the item's id. Default: work.test, or else check.",
    ),
  fitness: z
    .record(text, text)
    .default({})
    .describe(
      "Fitness functions by name: shell commands that exit 0 while the code keeps to the team's decisions.",
    ),
  commandSeconds: z
    .number()
    .positive()
    .max(86_400)
    .default(600)
    .describe('The time limit of the build, of the tests and of each fitness function.'),
  team: z
    .array(text)
    .default([])
    .describe('The people among whom the hats rotate, and whose status the digest expects.'),
  hats: z
    .array(text)
    .default(['product direction', 'architecture', 'quality', 'facilitation'])
    .describe('The roles that rotate through the team.'),
  hatWeeks: z.int().positive().default(2).describe('How many weeks a person wears a hat.'),
  channels: z
    .record(text, webhook)
    .default({})
    .describe(
      'Chat channels by name. --post sends an idea to ideas, a status or a digest to status, done to reviews, and an agenda to direction, unless it names another.',
    ),
});

export type PulseSettings = z.output<typeof pulseSettingsSchema>;
