import { z } from 'zod';
import { STATES } from '../../work/item.js';

const time = z.number().describe('Milliseconds since 1970.');
const texts = z.array(z.string());
const usd = z.number().optional().describe('Missing where an agent did not report its cost.');

export const itemStatusSchema = z
  .object({
    id: z.string(),
    title: z.string(),
    state: z.enum(STATES),
    since: time,
    revision: z.int().describe('Name it in an order, which is then refused if the item has changed.'),
    agent: z.string().optional(),
    machine: z.string().optional().describe('Where it runs, in a cluster.'),
    taskId: z.string().optional().describe('Its latest task in the council.'),
    branch: z.string().optional(),
    commit: z.string().optional(),
    pullRequest: z.string().optional(),
    approvedBy: texts,
    spentUsd: usd,
    isEstimate: z.boolean().describe('Whether a part of spentUsd is an estimate.'),
    question: z.string().optional(),
    why: z.string().optional().describe('Why it is paused, stuck, dropped or back in the queue.'),
    resumesAt: time.optional(),
    canApprove: z.boolean(),
    latestStep: z.string().optional().describe('What is happening to it, while it runs.'),
    flags: texts,
    refs: texts.describe('The refs that keep edits which are not on its branch.'),
  })
  .meta({ title: 'ItemStatus' });

const finding = z.object({ code: z.string(), text: z.string(), hunks: z.string().optional() });
const fileDiff = z.object({ file: z.string(), patch: z.string(), isGenerated: z.boolean() });
const checkRun = z.object({
  name: z.string(),
  command: z.string(),
  commit: z.string(),
  ok: z.boolean(),
  failure: z.string().optional(),
  shouldFail: z.boolean().optional().describe('Whether failing is the good result of this run.'),
});

export const itemReviewSchema = itemStatusSchema
  .extend({
    text: z.string().describe('The item as agents are told it, in Markdown.'),
    account: z.string().optional().describe("The leader's own account of its change."),
    diff: z.array(fileDiff),
    diffSinceReview: z.array(fileDiff).optional().describe('What has changed since the delivery before.'),
    uncheckedCommits: z.boolean().describe('Whether the branch has commits that came after the check.'),
    checks: z.array(checkRun),
    objections: z.array(finding),
    findings: z.array(finding).describe('The flags, with their hunks.'),
    reviews: z.array(z.object({ agent: z.string(), approved: z.boolean(), reason: z.string().optional() })),
    costs: z.array(
      z.object({
        agent: z.string(),
        purpose: z.enum(['attempt', 'review', 'election']),
        usd,
        isEstimate: z.boolean().optional(),
      }),
    ),
    history: z.array(z.object({ at: time, type: z.string(), text: z.string() })),
    evidenceRoot: z.string().optional(),
  })
  .meta({ title: 'ItemReview' });

export const transcriptSchema = z
  .object({
    entries: z.array(
      z.object({
        position: z.int(),
        at: time,
        agent: z.string().optional(),
        kind: z.enum(['text', 'tool', 'step']),
        text: z.string(),
      }),
    ),
    position: z.int().describe('Read on from here.'),
    state: z.enum(STATES),
  })
  .meta({ title: 'Transcript' });

export const mergeResultSchema = z
  .object({
    id: z.string(),
    landed: z.boolean(),
    commit: z.string().optional(),
    note: z.string().optional().describe('Why it did not land, or what is left to do in your checkout.'),
  })
  .meta({ title: 'MergeResult' });

const interval = z.object({ low: z.number(), high: z.number() }).describe('For a confidence of 95%.');

export const agentReportSchema = z
  .object({
    agent: z.string(),
    mergedAsDelivered: z.int(),
    changed: z.int().describe('Merged after a person asked for changes, or made some.'),
    dropped: z.int().describe('Rejected, closed or reverted.'),
    mergedByRule: z.int().describe('Merged with no verdict of a person.'),
    undelivered: z.int().describe('Items that it attempted, and made no accepted change for.'),
    open: z.int(),
    asDeliveredShare: z.number().optional().describe('Of the changes that people ruled on.'),
    asDeliveredInterval: interval.optional(),
    spentUsd: usd,
    costPerMergedUsd: z
      .number()
      .optional()
      .describe('Its attempts at items that are over, divided by its merged changes.'),
    costPerMergedInterval: interval.optional(),
    isEstimate: z.boolean(),
  })
  .meta({ title: 'AgentReport' });

export type ItemStatus = z.output<typeof itemStatusSchema>;
export type ItemReview = z.output<typeof itemReviewSchema>;
export type Transcript = z.output<typeof transcriptSchema>;
