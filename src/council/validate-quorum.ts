import { z } from 'zod';
import { validate } from '../base/validate.js';
import { applyQuorum, type QuorumResult, type QuorumReview, type QuorumRule, quorumRules } from './quorum.js';

const inputSchema = z.object({
  reviews: z.array(z.object({ approved: z.boolean(), reputation: z.number().nonnegative().optional() })),
  rule: z.enum(quorumRules),
});

/** Whether `reviews` meet `rule`. List a reviewer who stayed silent as not approving. */
export function validateQuorum(reviews: readonly QuorumReview[], rule: QuorumRule): QuorumResult {
  validate(inputSchema, { reviews, rule }, 'the quorum');
  return applyQuorum(reviews, rule);
}
