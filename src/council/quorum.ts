import { z } from 'zod';
import { validate } from '../base/validate.js';

const WEIGHTED_SHARE = 0.7;
/** Sums of reputations such as 0.1 + 0.6 fall a hair short of the share that they equal. */
const ROUNDING = 1e-9;

export const quorumRuleSchema = z.enum(['majority', 'unanimous', 'weighted', 'human_in_the_loop', 'none']);
export type QuorumRule = z.output<typeof quorumRuleSchema>;

export type QuorumRefusal =
  'no_quorum' | 'no_majority' | 'not_unanimous' | 'below_threshold' | 'requires_human_approval';

export type QuorumResult = { ok: true } | { ok: false; reason: QuorumRefusal };

export interface QuorumReview {
  approved: boolean;
  /** Counts under `weighted` alone, where a missing one is zero. */
  reputation?: number;
}

const inputSchema = z.object({
  reviews: z.array(z.object({ approved: z.boolean(), reputation: z.number().nonnegative().optional() })),
  rule: quorumRuleSchema,
});

/** Whether `reviews` meet `rule`. List a reviewer who stayed silent as not approving. */
export function validateQuorum(reviews: readonly QuorumReview[], rule: QuorumRule): QuorumResult {
  validate(inputSchema, { reviews, rule }, 'the quorum');
  return applyQuorum(reviews, rule);
}

export function applyQuorum(reviews: readonly QuorumReview[], rule: QuorumRule): QuorumResult {
  if (rule === 'none') return { ok: true };
  if (rule === 'human_in_the_loop') return { ok: false, reason: 'requires_human_approval' };
  if (reviews.length === 0) return { ok: false, reason: 'no_quorum' };

  const approvals = reviews.filter(({ approved }) => approved);
  if (rule === 'majority') return passIf(approvals.length > reviews.length / 2, 'no_majority');
  if (rule === 'unanimous') return passIf(approvals.length === reviews.length, 'not_unanimous');

  const total = reputationOf(reviews);
  if (total === 0) return { ok: false, reason: 'no_quorum' };
  return passIf(reputationOf(approvals) / total >= WEIGHTED_SHARE - ROUNDING, 'below_threshold');
}

export function needsReviewers(rule: QuorumRule): boolean {
  return rule !== 'none' && rule !== 'human_in_the_loop';
}

function passIf(passes: boolean, reason: QuorumRefusal): QuorumResult {
  return passes ? { ok: true } : { ok: false, reason };
}

function reputationOf(reviews: readonly QuorumReview[]): number {
  return reviews.reduce((total, { reputation = 0 }) => total + reputation, 0);
}
