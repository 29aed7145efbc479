import { z } from 'zod';
import { address, variableName } from '../system/setting-types.js';

const count = z.int().positive();

const limitsSchema = z.strictObject({
  requestBytes: count.default(1_000_000).describe('The largest request body.'),
  requestsPerMinute: count.default(3000).describe('For each token, on each server.'),
  runningTasks: count.default(100).describe('How many tasks one server runs at once.'),
  runningItems: count.default(1).describe('How many backlog items the agents have at once, under a cap.'),
  streams: count.default(200).describe('How many event streams one server holds open.'),
});

/** The `server:` section of formicary.yaml. */
export const serverSettingsSchema = z.strictObject({
  host: z.string().min(1).default('127.0.0.1').describe('The address to listen on.'),
  port: z.int().min(0).max(65_535).default(7420).describe('0 picks a free one.'),
  publicUrl: address.optional().describe('Where callers reach the server, if that is through a proxy.'),
  allowedHosts: z
    .array(z.hostname('Give a host name without a scheme or a port'))
    .default([])
    .describe('Other names that the server answers to.'),
  allowedOrigins: z.array(address).default([]).describe('Web pages elsewhere that may call the API.'),
  limits: limitsSchema.prefault({}),
  drainSeconds: z.number().min(0).max(86_400).default(25).describe('How long a shutdown waits for tasks.'),
  logLevel: z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('info'),
  slack: z
    .strictObject({
      signingSecretEnv: variableName.describe("The variable that holds the Slack app's signing secret."),
    })
    .optional()
    .describe('Lets a slash command post an idea.'),
});

export type ServerSettings = z.output<typeof serverSettingsSchema>;
