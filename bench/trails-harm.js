// Whether hints turn themselves off when they harm a simulated model, and stay on when they help. See trails.md.
// Usage: node bench/trails-harm.js [runs of each model] [tasks in a run]   (30 and 300 by default)
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { openTrails } from '../dist/trails-core.js';

const [RUNS = 30, TASKS = 300] = process.argv.slice(2).map(Number);
const SUCCESS_UNHINTED = 0.75;

/** The chance of success with a hint, and the factor on tokens. */
const MODELS = {
  misled: { success: 0.45, tokens: 1.2 },
  'slightly misled': { success: 0.65, tokens: 1.1 },
  'only slowed': { success: 0.75, tokens: 1.5 },
  unmoved: { success: 0.75, tokens: 1 },
  helped: { success: 0.82, tokens: 0.9 },
};

const KINDS = [
  { task: 'refund the order of', route: ['find_order', 'refund'] },
  { task: 'track the parcel for', route: ['find_parcel', 'track'] },
  { task: 'book a meeting with', route: ['free_slots', 'invite'] },
];
const NAMES = 'Ada Ben Cleo Dan Eve Finn Gus Hana'.split(' ');

/** One run with hints shown and otherwise default settings, from an empty store, until hints stop. */
async function run(model, seed) {
  const generator = xoroshiro128plus(seed);
  generator.jump();
  const random = () => uniformFloat64(generator);
  const pick = (items) => items[Math.floor(random() * items.length)];

  let now = Date.UTC(2026, 0, 1);
  const trails = await openTrails({ hints: { mode: 'show' }, now: () => now, onWarning() {} });
  await trails.register(KINDS.flatMap(({ route }) => route.map((id) => ({ id }))));
  const counts = { shown: 0, withheld: 0, silent: 0 };

  for (let done = 0; done < TASKS; done++) {
    const kind = pick(KINDS);
    const request = { id: `${seed}-${done}`, task: `${kind.task} ${pick(NAMES)}` };
    const { status, hint } = await trails.hint(request);
    if (status === 'observed') return { ...counts, stoppedAt: done };

    counts[status] += 1;
    now += 5 * 60_000;
    await trails.record({
      ...request,
      calls: kind.route.map((capability) => ({ capability, ok: true })),
      outcome: random() < (hint ? model.success : SUCCESS_UNHINTED) ? 'accepted' : 'abandoned',
      tokens: 1000 * 3 ** random() * (hint ? model.tokens : 1),
    });
  }
  return counts;
}

const rows = [];
for (const [index, [name, model]] of Object.entries(MODELS).entries()) {
  const runs = [];
  for (let number = 1; number <= RUNS; number++) runs.push(await run(model, index * RUNS + number));

  const stops = runs.flatMap(({ stoppedAt }) => stoppedAt ?? []).sort((a, b) => a - b);
  const total = (status) => runs.reduce((sum, counts) => sum + counts[status], 0);
  rows.push({
    model: name,
    stopped: `${stops.length} of ${RUNS}`,
    'median task': stops[Math.floor(stops.length / 2)],
    'latest task': stops.at(-1),
    'withheld %': Math.round((100 * total('withheld')) / (total('withheld') + total('shown'))),
  });
}
console.table(rows);
