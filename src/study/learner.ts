import { openTrails } from '../loop/open-trails.js';
import { memoryTrailStore } from '../stores/memory/trail-store.js';
import { sumOf } from '../trails/collections.js';
import type { RegisteredCapability, Run } from '../trails/inputs.js';
import type { Arm } from './arms.js';

const CHARACTERS_PER_TOKEN = 4;

export interface Clock {
  now: number;
}

export type Learner = Awaited<ReturnType<typeof openLearner>>;

/** An arm's own trails, from a cold start and in memory. */
export async function openLearner(arm: Arm, catalogue: readonly RegisteredCapability[], clock: Clock) {
  const trails = await openTrails({ ...arm.settings, store: memoryTrailStore(), now: () => clock.now });
  await trails.register(catalogue);

  const { cacheReadPrice, requestsPerTask } = arm.settings.narrowing;
  const tools = catalogue.map((each) => ({
    id: each.id,
    tokens: JSON.stringify(each).length / CHARACTERS_PER_TOKEN,
  }));
  const wholeCost = sumOf(tools, ({ tokens }) => tokens) * cacheReadPrice * requestsPerTask;

  return {
    trails,

    learn: (run: Run) => trails.record(arm.isUnjudged ? { ...run, outcome: 'accepted', guessed: true } : run),

    /** The tool list for a task, with what it costs in tokens at the uncached price. */
    async listFor(task: string): Promise<{ offers(id: string): boolean; cost: number }> {
      const list = arm.settings.narrowing.enabled ? await trails.narrow({ task, tools }) : undefined;
      if (list?.kind !== 'narrowed') return { offers: () => true, cost: wholeCost };
      return { offers: (id) => list.keep.includes(id), cost: wholeCost - list.savedTokens };
    },
  };
}
