import { sumOf } from '../../base/collections.js';
import { type Random, seededRandom } from '../../base/random.js';
import type { Ranking } from '../learning/confidence.js';
import { type Edge, edgeAt, TERMINUS } from '../learning/field.js';
import type { Recall } from '../learning/recall.js';
import type { Settings } from '../settings.js';

const MIN_RELEVANCE = 0.05;
const EPSILON = { target: 0.8, gain: 0.5, most: 0.9 };

/**
 * The published ant-colony score, θ · τ^α · η^β, over one global graph. It returns the ranking for any step;
 * whether this piece of advice explores is drawn once.
 */
export function publishedRanking(recall: Recall): Ranking {
  const { knowledge, topic, now } = recall;
  const { experience, descriptions, fading, settings } = knowledge;
  const { alpha, beta, policy } = settings.published;

  const relevance = descriptions.relevance(topic);
  const labels = [topic.terms.join(), String(now), String(experience.runs)];
  const explores =
    seededRandom(settings.seed, ...labels)() < explorationRate(settings, experience.recentOutcomes);

  return (soFar) => {
    const from = soFar.at(-1) ?? TERMINUS;
    const random = seededRandom(settings.seed, ...labels, 'step', ...soFar);
    const edges = descriptions.all
      .map(({ capability: { id } }, slot) => ({
        id,
        slot,
        edge: edgeAt(experience.field, from, id, now, fading),
      }))
      .filter(({ id }) => id !== from && recall.isPresent(id));
    const visits = sumOf(edges, ({ edge }) => edge.successes + edge.failures);

    const scores = edges.map(({ id, slot, edge }) => {
      const eta = Math.max(MIN_RELEVANCE, relevance[slot] as number);
      return { id, score: thetaOf(edge, visits, settings, random) * edge.pheromone ** alpha * eta ** beta };
    });
    const total = sumOf(scores, ({ score }) => score) || 1;

    // Ordering by score over an exponential draw is sampling in proportion to score, without replacement.
    const keyOf = (score: number) => (policy === 'epsilon' ? random() : score / -Math.log(1 - random()));
    return scores
      .map(({ id, score }) => ({ id, probability: score / total, key: explores ? keyOf(score) : score }))
      .sort((a, b) => b.key - a.key)
      .map(({ id, probability }) => ({ id, probability }));
  };
}

/** The chance that advice is sampled and not ranked. */
export function explorationRate({ published }: Settings, recentOutcomes: readonly number[]): number {
  const { policy, q0, epsilon, explorationBudget } = published;
  const success = recentOutcomes.length ? sumOf(recentOutcomes, Number) / recentOutcomes.length : 1;
  const adaptive = Math.min(EPSILON.most, epsilon + EPSILON.gain * Math.max(0, EPSILON.target - success));

  return Math.min(explorationBudget, { thompson: 1 - q0, q0: 1 - q0, ucb: 0, epsilon: adaptive }[policy]);
}

export function thetaOf(edge: Edge, visits: number, { published }: Settings, random: Random): number {
  const { successes, failures } = edge;
  const mean = (1 + successes) / (2 + successes + failures);

  if (published.policy === 'ucb') {
    return mean + published.ucbC * Math.sqrt(Math.log(1 + visits) / (1 + successes + failures));
  }
  if (published.policy !== 'thompson') return mean;

  const draw = gamma(1 + successes, random);
  return draw / (draw + gamma(1 + failures, random));
}

/** Marsaglia and Tsang's sampler, for a shape of at least 1. */
function gamma(shape: number, random: Random): number {
  const d = shape - 1 / 3;

  for (;;) {
    const normal = Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
    const v = (1 + normal / Math.sqrt(9 * d)) ** 3;
    if (v > 0 && Math.log(1 - random()) < normal ** 2 / 2 + d - d * v + d * Math.log(v)) return d * v;
  }
}
