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
  service: z.enum(['slack', 'teams', 'discord']),
  urlEnv: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, 'Give the name of an environment variable, because the URL is a secret')
    .describe("The environment variable that holds the webhook's URL."),
});

export const pulseSettingsSchema = z.strictObject({
  remote: z
    .union([gitName, z.literal(false)])
    .optional()
    .describe('The git remote that carries claims, ids and ideas; false keeps them local. Default: origin.'),
  main: gitName.optional().describe("The branch where finished work lands. Default: the remote's own."),
  claimHours: z.number().positive().max(8760).default(8).describe('How long a claim lasts unless renewed.'),
  reviewHours: z.number().positive().default(4).describe('How long a review may wait before check warns.'),
  unclaimedEdits: z
    .enum(['allow', 'warn', 'refuse'])
    .default('warn')
    .describe('What a coding host is told when it edits a file with no claim.'),
  sign: z.array(z.enum(PHASES)).default(['analysis', 'release']).describe('The gates that a person signs.'),
  build: text.optional().describe('The command that the coding gate runs.'),
  test: text.optional().describe('The command that the testing gate runs. Default: work.test, then check.'),
  fitness: z
    .record(text, text)
    .default({})
    .describe('Fitness functions: a name, and a command that exits 0.'),
  commandSeconds: z.number().positive().max(86_400).default(600).describe('The time limit of each command.'),
  team: z.array(text).default([]).describe('The people among whom the hats rotate.'),
  hats: z.array(text).default(['product direction', 'architecture', 'quality', 'facilitation']),
  hatWeeks: z.int().positive().default(2).describe('How many weeks a person wears a hat.'),
  channels: z
    .strictObject({
      ideas: webhook.optional(),
      status: webhook.optional(),
      reviews: webhook.optional(),
      direction: webhook.optional(),
    })
    .catchall(webhook)
    .default({})
    .describe('Chat channels by name. Add any others that the team uses.'),
});

export type PulseSettings = z.output<typeof pulseSettingsSchema>;
