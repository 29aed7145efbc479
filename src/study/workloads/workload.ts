import { hash } from 'node:crypto';
import { stringify } from 'safe-stable-stringify';
import { z } from 'zod';
import {
  callSchema,
  OUTCOMES,
  type RegisteredCapability,
  timeSchema,
  tokensSchema,
} from '../../trails/inputs.js';

export const workloadRunSchema = z.object({
  task: z.string(),
  calls: z.array(
    callSchema.extend({
      /** Which message it answers: 0 is the task, and 1 the first follow-up. */
      turn: z.int().min(0).optional(),
      /** What the call returns in a live run. */
      result: z.string().optional(),
      /** A live run may make this call, and succeeds without it. */
      optional: z.boolean().optional(),
    }),
  ),
  /** A run with neither `success` nor `outcome` is a reference answer. */
  success: z.boolean().optional(),
  outcome: z.enum(OUTCOMES).optional(),
  /** The capabilities that a live run offers for this task. All by default. */
  available: z.array(z.string()).optional(),
  followUps: z.array(z.string()).optional(),
  /** Shared by the attempts at one task. */
  taskId: z.string().optional(),
  /** Shared by runs that are not independent, such as those of one template. */
  group: z.string().optional(),
  tokens: tokensSchema,
  at: timeSchema.optional(),
  synthetic: z.boolean().optional(),
  /** Learned before the first task, and never scored or put to a model. */
  history: z.boolean().optional(),
});

export type WorkloadRun = z.output<typeof workloadRunSchema>;

export interface Workload {
  catalogue: RegisteredCapability[];
  runs: WorkloadRun[];
}

/** Of the content as it was read, so that line endings and unknown keys do not change it. */
export function hashOf(content: object): string {
  return hash('sha256', stringify(content));
}
