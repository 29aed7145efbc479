import { sameName } from './names.js';

const WEIGHTED_SHARE = 0.7;
/** Sums of reputations such as 0.1 + 0.6 fall a hair short of the share that they equal. */
const ROUNDING = 1e-9;

export const quorumRules = ['majority', 'unanimous', 'weighted', 'human_in_the_loop', 'none'] as const;
export type QuorumRule = (typeof quorumRules)[number];

export interface Quorum {
  default: QuorumRule;
  /** By capability. */
  overrides: Record<string, QuorumRule>;
}

export type QuorumRefusal =
  'no_quorum' | 'no_majority' | 'not_unanimous' | 'below_threshold' | 'requires_human_approval';

export type QuorumResult = { ok: true } | { ok: false; reason: QuorumRefusal };

export interface QuorumReview {
  approved: boolean;
  /** Counts under `weighted` alone, where a missing one is zero. */
  reputation?: number;
}

/** Letter case never lets a subtask slip past the rule that was written for it. */
export function ruleFor({ quorum }: { quorum: Quorum }, capability: string): QuorumRule {
  const override = Object.entries(quorum.overrides).findLast(([name]) => sameName(name, capability));
  return override?.[1] ?? quorum.default;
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
