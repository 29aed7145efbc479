import { onTestFinished } from 'vitest';
import { openTrails } from '../entries/trails-core.js';

export const MINUTE = 60_000;
export const DAY = 1440 * MINUTE;

const catalogue = [
  {
    id: 'grep',
    description: 'Search files for a pattern',
    inputSchema: { properties: { pattern: {}, path: {} } },
  },
  { id: 'edit', description: 'Change a file' },
  { id: 'jest', description: 'Run the tests' },
  { id: 'vitest', description: 'Run the tests' },
  { id: 'git_push', description: 'Send commits to the remote' },
  { id: 'weather', description: 'Get the weather forecast for a city' },
  { id: 'forecast', description: 'Meteorological outlook' },
];

const PARTS = 'login parser cache router billing search upload export signup profile session'.split(' ');
export const fixTask = (n) => `fix the failing ${PARTS[n % 11]} test in the ${PARTS[n % 7]} module`;
export const worked = (...ids) => ids.map((capability) => ({ capability, ok: true }));

/** Trails with the catalogue above, a clock that the test moves, and a short way to record. */
export async function someTrails(options = {}, open = openTrails) {
  const clock = { now: Date.UTC(2026, 0, 1) };
  const trails = await open({ now: () => clock.now, hints: { withhold: 0 }, ...options });
  onTestFinished(() => trails.close());
  await trails.register(catalogue);

  let runs = 0;
  async function learn(task, calls, extra = {}) {
    clock.now += 5 * MINUTE;
    await trails.record({ id: `run-${runs++}`, task, calls, outcome: 'accepted', ...extra });
  }
  async function learnFixes(count, calls = worked('grep', 'edit', 'jest'), extra = {}) {
    for (let n = 0; n < count; n++) await learn(fixTask(runs), calls, extra);
  }
  const edge = async (from, to) =>
    (await trails.graph()).edges.find((each) => each.from === from && each.to === to);

  return { trails, clock, learn, learnFixes, edge };
}
