import { addTo } from '../../trails/collections.js';
import type { RegisteredCapability, Run } from '../../trails/inputs.js';
import { WordIndex } from '../word-index.js';
import { routeOf } from '../workloads/workload.js';

const NEIGHBOURS = 20;
/** A neighbour's say in a step that it took: after the same calls, after the same last call, or elsewhere. */
const SAY = { samePrefix: 1, sameLast: 0.3, elsewhere: 0.03 };

/** What a replay asks of trails and of their rivals. */
export interface Adviser {
  /** `next` is likeliest first. `route` is what a hint would name. */
  advise(task: string, soFar: readonly string[]): Promise<{ next: string[]; route: string[] }>;
  learn(run: Run): Promise<void>;
}

/** Tool search: the best-matching description that has not been used yet. It learns nothing. */
export function toolSearch(catalogue: readonly RegisteredCapability[]): Adviser {
  const index = new WordIndex<string>();
  for (const { id, description } of catalogue) index.add(`${id} ${description}`, id);

  return {
    async advise(task, soFar) {
      const found = index.search(task).map(({ item }) => item);
      return { next: found.filter((id) => !soFar.includes(id)), route: [] };
    },
    async learn() {},
  };
}

/** A memory of successes: the nearest earlier runs vote, and tool search fills in behind them. */
export function nearestTasks(catalogue: readonly RegisteredCapability[]): Adviser {
  const search = toolSearch(catalogue);
  const routes = new WordIndex<string[]>();

  return {
    async advise(task, soFar) {
      const votes = new Map<string, number>();
      for (const { item: route, score } of routes.search(task).slice(0, NEIGHBOURS)) {
        for (const [step, id] of route.entries())
          addTo(votes, id, score ** 3 * sayOf(route.slice(0, step), soFar));
      }

      const voted = [...votes].sort((a, b) => b[1] - a[1]).map(([id]) => id);
      const next = new Set([...voted, ...(await search.advise(task, soFar)).next]);
      return { next: [...next].filter((id) => id !== soFar.at(-1)), route: [] };
    },
    async learn({ task, calls, outcome }) {
      if (outcome === 'accepted') routes.add(task, routeOf(calls));
    },
  };
}

function sayOf(before: readonly string[], soFar: readonly string[]): number {
  if (before.at(-1) !== soFar.at(-1)) return SAY.elsewhere;
  return before.join('\n') === soFar.join('\n') ? SAY.samePrefix : SAY.sameLast;
}
