import { z } from 'zod';
import { address, variableName } from '../system/setting-types.js';

const count = z.int().positive();

const limitsSchema = z.strictObject({
  requestBytes: count.default(1_000_000).describe('The largest request body. A larger one gets 413.'),
  requestsPerMinute: count
    .default(3000)
    .describe("For each token, on each server. A whole minute's may come at once, and more get 429."),
  runningTasks: count
    .default(100)
    .describe(
      'How many tasks of the council one server runs at once. Past it, all that sets agents to work gets 429, approvals too.',
    ),
  runningItems: count.default(1).describe('How many backlog items the agents have at once, under a cap.'),
  streams: count.default(200).describe('How many event and A2A streams one server holds open. More get 429.'),
});

/** The `server:` section of formicary.yaml. */
export const serverSettingsSchema = z.strictObject({
  host: z.string().min(1).default('127.0.0.1').describe('The address to listen on.'),
  port: z.int().min(0).max(65_535).default(7420).describe('The port to listen on. 0 picks a free one.'),
  publicUrl: address
    .optional()
    .describe(
      'Where callers reach the server, if that is through a proxy. The sign-in link and the A2A card name it.',
    ),
  allowedHosts: z
    .array(z.hostname('Give a host name without a scheme or a port'))
    .default([])
    .describe(
      'Names that the server answers to, besides IP addresses, localhost, `host` and `publicUrl`. Any other gets 403.',
    ),
  allowedOrigins: z
    .array(address)
    .default([])
    .describe('Web pages elsewhere that may call the API. Any other origin gets 403.'),
  limits: limitsSchema.prefault({}).describe('Each server counts for itself.'),
  drainSeconds: z
    .number()
    .min(0)
    .max(86_400)
    .default(25)
    .describe("How long a shutdown waits for the council's running tasks. A second signal cuts it short."),
  logLevel: z
    .enum(['debug', 'info', 'warn', 'error', 'silent'])
    .default('info')
    .describe(
      'Logs are JSON lines on stderr, and hold no token, query or body. Reads that succeed are logged at debug.',
    ),
  slack: z
    .strictObject({
      signingSecretEnv: variableName.describe("The variable that holds the Slack app's signing secret."),
    })
    .optional()
    .describe(
      'Lets a Slack slash command, whose request URL is `<publicUrl>/slack/commands`, post an idea. Only the sender sees the answer.',
    ),
});

export type ServerSettings = z.output<typeof serverSettingsSchema>;
