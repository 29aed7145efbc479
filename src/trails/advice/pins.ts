import { sumOf } from '../../base/collections.js';
import { dot, kindOfTerm, TERM_KINDS } from '../../base/similarity.js';
import type { Pin } from '../inputs.js';
import type { Scored } from '../learning/confidence.js';
import type { Topic } from '../learning/descriptions.js';

export interface PlacedPin {
  pin: Pin;
  topic: Topic;
}

/** The share of the probability that a pin hands to its capabilities. */
const PULL = { preferred: 0.6, sequence: 0.99, enforce: 1 };

/** The pin nearest to the task, if any is near enough. Of two equally near, the later wins. */
export function pinFor(pins: readonly PlacedPin[], task: Topic, threshold: number): Pin | undefined {
  return pins
    .map(({ pin, topic }) => ({ pin, nearness: nearnessOf(topic, task) }))
    .filter(({ nearness }) => nearness >= threshold)
    .sort((a, b) => a.nearness - b.nearness)
    .at(-1)?.pin;
}

/** The share of the pin's words that the task has, since a long task may hold a short pin whole. */
function nearnessOf(pin: Topic, task: Topic): number {
  const words = pin.terms.filter((term) => kindOfTerm(term) === TERM_KINDS.word);
  const byWords = words.filter((term) => task.terms.includes(term)).length / (words.length || 1);

  return Math.max(byWords, pin.vector && task.vector ? dot(pin.vector, task.vector) : 0);
}

/** What is left of the pin after the calls so far. A sequence may name a capability twice. */
export function remainderOf({ mode, capabilities }: Pin, soFar: readonly string[]): string[] {
  if (mode !== 'sequence') return capabilities.filter((id) => !soFar.includes(id));

  const done = soFar.reduce((count, id) => count + Number(id === capabilities[count]), 0);
  return capabilities.slice(done);
}

/** Moves probability to `favoured`. Under `enforce`, nothing else is left. */
export function pull(ranked: readonly Scored[], favoured: readonly string[], mode: Pin['mode']): Scored[] {
  const own = favoured.map((id) => ({
    id,
    weight: 0.01 + (ranked.find((each) => each.id === id)?.probability ?? 0),
  }));
  const total = sumOf(own, ({ weight }) => weight);
  const share = own.length || mode === 'enforce' ? PULL[mode] : 0;

  const probabilities = new Map(ranked.map(({ id, probability }) => [id, probability * (1 - share)]));
  for (const { id, weight } of own)
    probabilities.set(id, (probabilities.get(id) ?? 0) + (share * weight) / total);

  return [...probabilities]
    .map(([id, probability]) => ({ id, probability }))
    .filter(({ probability }) => probability > 0)
    .sort((a, b) => b.probability - a.probability);
}
