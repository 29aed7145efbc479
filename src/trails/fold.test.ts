import fc from 'fast-check';
import { expect, test } from 'vitest';
import { memoryTrailStore } from '../stores/memory/trail-store.js';
import { DAY, fixTask, MINUTE, someTrails, worked } from './trails.fixture.js';

/** A store that keeps snapshots, as a file does, and counts the runs that are read from it. */
function watchedStore() {
  const store = memoryTrailStore();
  const seen = { runs: 0, snapshot: undefined };

  return {
    seen,
    log: store,
    store: {
      ...store,
      async read(selection) {
        const entries = await store.read(selection);
        seen.runs += entries.filter(({ fact }) => fact.type === 'run').length;
        return entries;
      },
      async write(change) {
        if (change.erase?.some(({ stream }) => stream.startsWith('runs/'))) seen.snapshot = undefined;
        return store.write(change);
      },
      saveSnapshot: async (snapshot) => void Object.assign(seen, { snapshot: structuredClone(snapshot) }),
      loadSnapshot: async () => structuredClone(seen.snapshot),
    },
  };
}

const stateOf = async (trails) => [
  await trails.graph(),
  await trails.explain({ task: fixTask(1) }),
  await trails.explain({ task: fixTask(9), soFar: ['grep'] }),
];

const outcome = fc.constantFrom('accepted', 'accepted', 'iterated', 'abandoned');
const run = fc.record({
  task: fc.nat(30).map(fixTask),
  calls: fc.array(
    fc.record({
      capability: fc.constantFrom('grep', 'edit', 'jest', 'vitest'),
      ok: fc.constantFrom(true, true, false),
      args: fc.constantFrom({ pattern: 1 }, { path: 1 }),
    }),
    { maxLength: 4 },
  ),
  outcome,
  user: fc.constantFrom('ann', 'bo', 'cy', undefined),
  minutesAgo: fc.option(fc.nat(60), { freq: 2, nil: undefined }),
});
const step = fc.oneof(
  { weight: 6, arbitrary: fc.record({ runs: fc.array(run, { minLength: 1, maxLength: 8 }) }) },
  { weight: 3, arbitrary: fc.record({ judge: fc.nat(12), outcome }) },
  { weight: 2, arbitrary: fc.record({ erase: fc.nat(12) }) },
  {
    weight: 1,
    arbitrary: fc.record({ forget: fc.constantFrom({ user: 'ann' }, { capability: 'unlisted' }) }),
  },
  { weight: 1, arbitrary: fc.record({ jump: fc.constantFrom(-3 * DAY, -20 * MINUTE, 3 * DAY) }) },
  { weight: 3, arbitrary: fc.constant({ look: true }) },
);

test('whatever happens to the log, every process holds what a full fold would', async () => {
  const property = fc.asyncProperty(fc.array(step, { minLength: 15, maxLength: 30 }), async (steps) => {
    const { store, log } = watchedStore();
    const { trails, clock } = await someTrails({ store, maxContexts: 12 });
    const beside = async (store) =>
      (await someTrails({ store, maxContexts: 12, now: () => clock.now })).trails;
    const watcher = await beside(store);
    let count = 0;

    for (const { runs = [], judge, outcome, erase, forget, jump = 0, look } of steps) {
      clock.now += 5 * MINUTE + jump;
      await trails.recordMany(
        runs.map(({ minutesAgo, calls, ...run }) => ({
          ...run,
          id: `run-${count++}`,
          calls: [...calls, ...(count % 7 ? [] : worked('unlisted'))],
          at: minutesAgo && clock.now - minutesAgo * MINUTE,
        })),
      );
      if (outcome) await trails.verdict({ taskId: `run-${count - 1 - judge}`, outcome });
      if (erase !== undefined) await trails.forget({ taskId: `run-${count - 1 - erase}` });
      if (forget) await trails.forget(forget);
      if (look) await watcher.graph();
    }

    const folded = await stateOf(await beside(log));
    expect(await stateOf(trails)).toEqual(folded);
    expect(await stateOf(watcher)).toEqual(folded);
    expect(await stateOf(await beside(store))).toEqual(folded);
  });
  await fc.assert(property, { numRuns: 15 });
});

test.each([
  ['a verdict', (trails) => trails.verdict({ taskId: 'run-195', outcome: 'abandoned' })],
  ['forgetting a task', (trails) => trails.forget({ taskId: 'run-195' })],
])('%s makes no process read more than the latest runs', async (_, change) => {
  const { store, seen } = watchedStore();
  const { trails, clock, learnFixes } = await someTrails({ store });
  const another = async () => (await someTrails({ store, now: () => clock.now })).trails;
  await learnFixes(200);
  await trails.graph();

  seen.runs = 0;
  await change(await another());
  await trails.graph();
  await (await another()).graph();
  expect(seen.runs).toBeLessThan(50);
});

test('one run under a fast clock does not stop the later ones from fading', async () => {
  const { clock, learn, learnFixes, edge } = await someTrails();
  clock.now += 100 * DAY;
  await learn('weather in Oslo', worked('weather'));
  clock.now -= 100 * DAY;

  await learnFixes(1);
  clock.now += 7 * DAY;
  expect((await edge('grep', 'edit')).successes).toBeCloseTo(0.5);
});
