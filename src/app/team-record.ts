import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { AttemptEntry } from '../council/ledger/entries.js';
import { nameSchema } from '../council/task.js';
import type { Project } from '../system/locate.js';
import { type Contribution, FATES } from '../work/report.js';

/** A clone shares only its latest. Older ones have next to no weight in an election. */
export const MAX_SHARED = 5000;

const share = z.number().min(0).max(1);
const amount = z.number().nonnegative().optional();

// A field that is not named here is neither sent nor read.
const attemptSchema = z.object({
  kind: z.literal('outcome'),
  at: z.number(),
  agent: nameSchema,
  capability: nameSchema,
  taskId: nameSchema,
  subtaskId: nameSchema,
  attempt: z.int().positive(),
  round: z.int().positive().optional(),
  quality: share,
  source: z.enum(['verdict', 'truth']),
  wasAccepted: z.boolean().optional(),
  confidence: share.optional(),
  quotedUsd: amount,
  costUsd: amount,
  tokens: amount,
  endorsed: z.boolean(),
}) satisfies z.ZodType<AttemptEntry>;

const contributionSchema = z.object({
  key: z.string().max(500),
  agent: nameSchema,
  fates: z.array(z.enum(FATES)).max(2),
  settledUsd: amount,
  spentUsd: amount,
  isEstimate: z.boolean(),
}) satisfies z.ZodType<Contribution>;

/** How one clone's agents have done at `work`: names, ids and numbers, and no code, prompt or output. */
export const recordSchema = z.object({
  format: z.literal(1),
  /** The project's folder within the repository, which may hold several. */
  project: z.string(),
  attempts: z.array(attemptSchema).max(MAX_SHARED),
  contributions: z.array(contributionSchema).max(MAX_SHARED),
});

export type CloneRecord = z.output<typeof recordSchema>;

export function teammatesFile({ dataDir }: Project): string {
  return join(dataDir, 'teammates.json');
}

/** The other clones' records, as last fetched. The file is only a copy, so one that is damaged counts as none. */
export function teammatesOf(project: Project): CloneRecord[] {
  const file = teammatesFile(project);
  try {
    return existsSync(file) ? z.array(recordSchema).parse(JSON.parse(readFileSync(file, 'utf8'))) : [];
  } catch {
    return [];
  }
}

export function teammatesAttempts(project: Project): AttemptEntry[] {
  return teammatesOf(project).flatMap(({ attempts }) => attempts);
}
