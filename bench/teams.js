// What a small team gets from the default election, on real models' recorded results. See teams.md.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { openCouncil } from '../dist/council.js';

const BENCHMARKS = ['swe-bench', 'swt-bench'];
const TEAM_SIZE = 4;
const TASKS = 150;
const LEAKS = [0, 0.3, 0.6];
/** A model is left out if its results by task add up to a score this many points from its published one. */
const MAX_DISCREPANCY = 2;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { teams: { type: 'string', default: '60' } },
});
const folder = join(positionals[0] ?? '', 'results');
if (!positionals[0] || !existsSync(folder)) {
  console.error('Usage: node bench/teams.js <a clone of OpenHands/openhands-index-results> [--teams 60]');
  process.exit(2);
}

const readJson = (...path) => JSON.parse(readFileSync(join(folder, ...path), 'utf8'));
const mean = (numbers) => numbers.reduce((sum, number) => sum + number, 0) / numbers.length;

/** A model's results by task, or nothing if they are missing or do not match its published scores. */
function resultsOf(model) {
  const results = new Map();

  for (const benchmark of BENCHMARKS) {
    if (!existsSync(join(folder, model, 'instance_results', `${benchmark}.json`))) return [];

    const tasks = Object.entries(readJson(model, 'instance_results', `${benchmark}.json`));
    const published = readJson(model, 'scores.json').find((score) => score.benchmark === benchmark)?.score;
    const score = 100 * mean(tasks.map(([, { resolved }]) => Number(resolved === true)));
    if (!(Math.abs(score - published) <= MAX_DISCREPANCY)) return [];

    for (const [id, result] of tasks) results.set(`${benchmark} ${id}`, result);
  }

  const usualUsd = mean([...results.values()].map(({ cost }) => cost).filter(Boolean));
  return usualUsd ? [{ results, usualUsd }] : [];
}

const models = readdirSync(folder, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => name)
  .sort()
  .flatMap(resultsOf);
const taskIds = [...new Set(models.flatMap(({ results }) => [...results.keys()]))].sort();

function randomFrom(seed) {
  const generator = xoroshiro128plus(seed);
  generator.jump();
  return () => uniformFloat64(generator);
}

/** For each task, what each agent's attempt would be. Every rule meets the same luck with the check. */
function drawTeam(seed, leak) {
  const random = randomFrom(seed);
  const pick = (items, count) =>
    items
      .map((item) => ({ item, place: random() }))
      .sort((a, b) => a.place - b.place)
      .slice(0, count)
      .map(({ item }) => item);
  const team = pick(models, TEAM_SIZE);

  return pick(taskIds, TASKS).map((id) =>
    team.map(({ results, usualUsd }) => {
      const { resolved, cost } = results.get(id) ?? {};
      const isRight = resolved === true;
      return { isRight, costUsd: cost || usualUsd, passes: random() < leak || isRight };
    }),
  );
}

/** The agents neither bid nor quote, as coding hosts do not. A person reports the truth of each delivery. */
async function byCouncil(tasks, seed) {
  const played = [];
  const agents = tasks[0].map((_, place) => ({
    id: `agent-${place}`,
    skills: [],
    execute() {
      const attempt = tasks[played.length - 1][place];
      played.at(-1).push(attempt);
      return { output: null, costUsd: attempt.costUsd };
    },
  }));
  const latest = () => played.at(-1).at(-1);
  const policy = { quorum: { default: 'none' } };
  const council = await openCouncil({ path: ':memory:', seed, agents, policy, check: () => latest().passes });

  while (played.length < tasks.length) {
    played.push([]);
    const { id, status } = await council.submit({ id: `task-${played.length}`, description: 'Recorded' });
    if (status === 'committed')
      await council.reportOutcome({ taskId: id, quality: Number(latest().isRight) });
  }
  await council.close();
  return played;
}

/** Asks up to `count` agents until one passes, in an order that only hindsight could give. */
function inHindsight(merit, count) {
  return (tasks) => {
    const meritOf = (place) => mean(tasks.map((attempts) => merit(attempts[place])));
    const order = [...tasks[0].keys()].sort((a, b) => meritOf(b) - meritOf(a)).slice(0, count);

    return tasks.map((attempts) => {
      const line = order.map((place) => attempts[place]);
      return line.slice(0, line.findIndex(({ passes }) => passes) + 1 || count);
    });
  };
}

const rules = {
  'The council, default settings': byCouncil,
  'The best agent alone, known in advance': inHindsight(({ isRight }) => Number(isRight), 1),
  'Cheapest first, known in advance': inHindsight(({ costUsd }) => -costUsd, 3),
  'Strongest first, known in advance': inHindsight(({ isRight }) => Number(isRight), 3),
};

function figuresOf(played) {
  const percentWhere = (isRight) =>
    (
      100 * mean(played.map((tried) => Number(tried.at(-1).passes && tried.at(-1).isRight === isRight)))
    ).toFixed(1);
  const usd = mean(played.map((tried) => tried.reduce((sum, { costUsd }) => sum + costUsd, 0)));
  return `${percentWhere(true)} / ${percentWhere(false)}, $${usd.toFixed(2)}`;
}

console.log(
  `${models.length} models, ${taskIds.length} tasks, ${values.teams} teams. Right / wrong in %, and the cost of a task.\n`,
);
console.log(
  `| Rule | ${LEAKS.map((leak) => `Leak ${leak}`).join(' | ')} |\n|---|${'---|'.repeat(LEAKS.length)}`,
);

for (const [name, play] of Object.entries(rules)) {
  const cells = [];
  for (const leak of LEAKS) {
    const played = [];
    for (let seed = 1; seed <= Number(values.teams); seed++)
      played.push(...(await play(drawTeam(seed, leak), seed)));
    cells.push(figuresOf(played));
  }
  console.log(`| ${name} | ${cells.join(' | ')} |`);
}
