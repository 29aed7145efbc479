import { addTo, entryIn, sumOf } from '../../base/collections.js';
import type { RegisteredCapability, Run } from '../../trails/inputs.js';
import { routeOf } from '../../trails/learning/field.js';
import { WordIndex } from '../word-index.js';

const NEIGHBOURS = 20;
const FALLBACK_SAY = 0.03;
const LEAST_RELEVANCE = 0.05;
/** A neighbour's say in a step that it took: after the same calls, after the same last call, or elsewhere. */
const SAY = { samePrefix: 1, sameLast: 0.3, elsewhere: 0.03 };

/** What a replay asks of trails and of their rivals. */
export interface Adviser {
  /** `next` is likeliest first. `route` is what a hint would name, and a baseline has none. */
  advise(task: string, soFar: readonly string[]): Promise<{ next: string[]; route?: string[] }>;
  learn(run: Run): Promise<void>;
}

/** Tool search: the best-matching description that has not been used yet. It learns nothing. */
export function toolSearch(catalogue: readonly RegisteredCapability[]): Adviser {
  const descriptions = indexOf(catalogue);

  return {
    async advise(task, soFar) {
      const found = descriptions.search(task).map(({ item }) => item);
      return { next: found.filter((id) => !soFar.includes(id)) };
    },
    async learn() {},
  };
}

/** A memory of successes: the nearest earlier tasks vote. Descriptions and habit decide where none is near. */
export function nearestTasks(catalogue: readonly RegisteredCapability[]): Adviser {
  const descriptions = indexOf(catalogue);
  const tasks = new WordIndex<string[][]>();
  const routesByTask = new Map<string, string[][]>();
  const habits = new Map<string, number>();

  function fallbackVotes(task: string, last: string | undefined): Map<string, number> {
    const relevance = new Map(descriptions.search(task).map(({ item, score }) => [item, score]));
    const weights = catalogue.map(({ id }) => {
      const habit = Math.sqrt(1 + (habits.get(`${last}\n${id}`) ?? 0));
      return { id, weight: habit * Math.max(LEAST_RELEVANCE, relevance.get(id) ?? 0) ** 2 };
    });

    const total = sumOf(weights, ({ weight }) => weight);
    return new Map(weights.map(({ id, weight }) => [id, (FALLBACK_SAY * weight) / total]));
  }

  return {
    async advise(task, soFar) {
      const votes = fallbackVotes(task, soFar.at(-1));
      for (const { item: routes, score } of tasks.search(task).slice(0, NEIGHBOURS)) {
        for (const route of routes) vote(votes, { route, soFar, weight: score ** 3 / routes.length });
      }

      const ranked = [...votes].sort((a, b) => b[1] - a[1]).map(([id]) => id);
      return { next: ranked.filter((id) => id !== soFar.at(-1)) };
    },

    async learn({ task, calls, outcome }) {
      const route = routeOf(calls);
      if (outcome !== 'accepted' || route.length === 0) return;

      const routes = entryIn(routesByTask, task, () => []);
      if (routes.push(route) === 1) tasks.add(task, routes);
      for (const [step, id] of route.entries()) addTo(habits, `${route[step - 1]}\n${id}`, 1);
    },
  };
}

function indexOf(catalogue: readonly RegisteredCapability[]): WordIndex<string> {
  const index = new WordIndex<string>();
  for (const { id, description } of catalogue) index.add(`${id} ${description}`, id);
  return index;
}

function vote(
  votes: Map<string, number>,
  ballot: { route: string[]; soFar: readonly string[]; weight: number },
): void {
  const { route, soFar, weight } = ballot;
  for (const [step, id] of route.entries()) addTo(votes, id, weight * sayOf(route.slice(0, step), soFar));
}

function sayOf(before: readonly string[], soFar: readonly string[]): number {
  if (before.at(-1) !== soFar.at(-1)) return SAY.elsewhere;
  return before.join('\n') === soFar.join('\n') ? SAY.samePrefix : SAY.sameLast;
}
