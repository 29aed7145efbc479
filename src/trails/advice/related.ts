import { dot, kindOfTerm, TERM_KINDS, termsOf } from '../../base/similarity.js';
import type { Topic } from '../learning/descriptions.js';

const NEAR_IN_MEANING = 0.4;
/** These help to rank, and say nothing of what a task is about. */
const SIGNS = new Set(termsOf('? @ $ % 1'));

/** Whether two tasks share a subject, and more than a manner of asking. */
export function areRelated(one: Topic, other: Topic): boolean {
  if (one.vector && other.vector && dot(one.vector, other.vector) >= NEAR_IN_MEANING) return true;

  const subjects = one.terms.filter((term) => kindOfTerm(term) <= TERM_KINDS.prefix && !SIGNS.has(term));
  // A task of nothing but small words can still be the very same task.
  if (subjects.length === 0) return one.terms.every((term) => other.terms.includes(term));
  return subjects.some((term) => other.terms.includes(term));
}
