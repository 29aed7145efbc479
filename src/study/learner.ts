import { openTrails } from '../app/open-trails.js';
import { sumOf } from '../base/collections.js';
import { memoryTrailStore } from '../stores/memory/trail-store.js';
import type { RegisteredCapability, Run } from '../trails/inputs.js';
import type { Arm } from './arms.js';
import type { Scheduled } from './workloads/schedule.js';

const CHARACTERS_PER_TOKEN = 4;

export interface Clock {
  now: number;
}

/** The tools offered for one task. */
export interface ToolList {
  offers(id: string): boolean;
  /** Over all its requests, in tokens at the uncached price. */
  cost: number;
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

    async listFor(task: string): Promise<ToolList> {
      const list = arm.settings.narrowing.enabled ? await trails.narrow({ task, tools }) : undefined;
      if (list?.kind !== 'narrowed') return { offers: () => true, cost: wholeCost };
      return { offers: (id) => list.keep.includes(id), cost: wholeCost - list.savedTokens };
    },
  };
}

export async function teach(
  pupil: { learn(run: Run): Promise<unknown> },
  history: readonly Scheduled[],
  clock: Clock,
): Promise<void> {
  let learned = 0;

  for (const { at, attempts } of history) {
    clock.now = at;
    for (const attempt of attempts) await pupil.learn({ ...attempt, id: `history-${learned++}` });
  }
}
