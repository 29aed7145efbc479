import { sumOf } from '../../base/collections.js';
import { habitAt } from '../learning/absorb.js';
import { decay } from '../learning/field.js';
import type { Recall } from '../learning/recall.js';

/** Counts fade, so these stand for three and four in a row. */
const BREAKDOWNS = 2.5;
const ABANDONMENTS = 3.5;
/** Failures on tasks this near count against a capability that works elsewhere. */
const SAME_KIND_OF_TASK = 0.5;
const RELATED_TASK = 0.15;

export interface Failing {
  id: string;
  /** Tasks in a row. */
  failures: number;
  /** Its own calls failed. Otherwise they worked, and the tasks were abandoned. */
  broke: boolean;
}

/** Whether `id` has kept failing since it last worked, anywhere or on tasks like this one. */
export function failingOf(recall: Recall, id: string): Failing | undefined {
  const { knowledge, now, neighbours, trails } = recall;
  const habit = habitAt(knowledge, id, now);

  const lastWorked = trails
    .filter(({ similarity, steps }) => similarity >= SAME_KIND_OF_TASK && steps.includes(id))
    .reduce((latest, { at }) => Math.max(latest, at), -Infinity);
  const setbacks = neighbours
    .filter(({ similarity }) => similarity >= SAME_KIND_OF_TASK)
    .flatMap(({ context }) => context.setbacks)
    .filter((setback) => setback.id === id && setback.at > lastWorked);
  const left = ({ at }: { at: number }) => decay(1, now - at, knowledge.fading.halfLifeOf(id));

  const breakdowns = Math.max(
    habit.breakdowns,
    sumOf(
      setbacks.filter(({ broke }) => broke),
      left,
    ),
  );
  if (breakdowns >= BREAKDOWNS) return { id, failures: Math.round(breakdowns), broke: true };

  const abandonments = Math.max(habit.abandonments + habit.breakdowns, sumOf(setbacks, left));
  return abandonments >= ABANDONMENTS ? { id, failures: Math.round(abandonments), broke: false } : undefined;
}

/** The failing capabilities that were tried on related tasks, worst first. */
export function failingNearby(recall: Recall): Failing[] {
  const tried = recall.neighbours
    .filter(({ similarity }) => similarity >= RELATED_TASK)
    .flatMap(({ context }) => context.setbacks.map(({ id }) => id));

  return [...new Set(tried)]
    .filter((id) => recall.isPresent(id))
    .flatMap((id) => failingOf(recall, id) ?? [])
    .sort((a, b) => b.failures - a.failures);
}
