import { needsReviewers, ruleFor } from '../quorum.js';
import { absencesFrom, type Deliberation, isResting, membersWith, type Part } from './state.js';

/**
 * Nobody reviews their own work. An agent that failed to bid, or is resting, is left out, or one dead agent would
 * sink every task. Under `unanimous` each reviewer holds a veto, so none is left out.
 */
export function reviewersOf(state: Deliberation, part: Part, leader: string): string[] {
  const rule = ruleFor(state.terms.policy, part.subtask.capability);
  if (!needsReviewers(rule) || state.task.kind === 'question') return [];

  const all = membersWith(state, 'review').flatMap(({ id }) => (id === leader ? [] : [id]));
  const missed = absencesFrom(state, 'bid').flatMap(({ agent, reachedLimit }) =>
    reachedLimit ? [] : [agent],
  );
  const present = all.filter((id) => !missed.includes(id) && !isResting(state, id));

  return rule === 'unanimous' || present.length === 0 ? all : present;
}
