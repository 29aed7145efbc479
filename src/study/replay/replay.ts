import { sumOf } from '../../base/collections.js';
import type { RegisteredCapability } from '../../trails/inputs.js';
import { routeOf } from '../../trails/learning/field.js';
import { type Arm, MAIN } from '../arms.js';
import { type Clock, type Learner, openLearner, type ToolList, teach } from '../learner.js';
import { type ArmResult, type Measure, type Observed, resultsOf } from '../results.js';
import type { Attempt, Scheduled } from '../workloads/schedule.js';
import { type Adviser, nearestTasks, toolSearch } from './baselines.js';

const COUNTS = [
  'steps',
  'top1',
  'top3',
  'runs',
  'hinted',
  'named',
  'right',
  'used',
  'listCost',
  'offered',
] as const;

type Count = (typeof COUNTS)[number];
type Tally = Record<Count, number>;
type Scored = Tally & { group: string };
type Player = Adviser & Partial<Pick<Learner, 'listFor'>>;

function ratio(part: Count, whole: Count, scale = 100): Measure<Tally> {
  const total = (sample: readonly Tally[], count: Count) => sumOf(sample, (tally) => tally[count]);
  return { of: (sample) => (scale * total(sample, part)) / total(sample, whole) };
}

const MEASURES = {
  top1: ratio('top1', 'steps'),
  top3: ratio('top3', 'steps'),
  hintCoverage: ratio('hinted', 'runs'),
  hintPrecision: ratio('right', 'named'),
  hintRecall: ratio('right', 'used'),
};

const NARROWING_MEASURES = {
  listCost: { ...ratio('listCost', 'runs', 1), isRelative: true },
  routeOffered: ratio('offered', 'runs'),
};

export interface Trial {
  catalogue: readonly RegisteredCapability[];
  history: readonly Scheduled[];
  tasks: readonly Scheduled[];
  arms: readonly Arm[];
  seed: number;
  onProgress(text: string): void;
}

/** Plays the tasks to each arm and to the baselines. Each task is predicted before any attempt at it is learned. */
export async function replay(trial: Trial): Promise<ArmResult[]> {
  const { catalogue, arms, seed, onProgress } = trial;
  const observed: Observed<Scored>[] = [];
  const clock = { now: 0 };

  for (const arm of arms) {
    onProgress(`Replaying: ${arm.name}`);
    const learner = await openLearner(arm, catalogue, clock);

    observed.push({ ...arm, items: await play(playerOf(learner), trial, clock) });
    await learner.trails.close();
  }

  for (const [name, rival] of Object.entries({ 'tool search': toolSearch, 'nearest tasks': nearestTasks })) {
    observed.push({ name, against: MAIN, items: await play(rival(catalogue), trial, clock) });
  }

  const narrows = arms.some(({ settings }) => settings.narrowing.enabled);
  return resultsOf<Scored, Tally>(observed, {
    measures: { ...MEASURES, ...(narrows && NARROWING_MEASURES) },
    pool,
    seed,
  });
}

function playerOf({ trails, learn, listFor }: Learner): Player {
  return {
    learn,
    listFor,
    async advise(task, soFar) {
      const { next, route } = await trails.consult({ task, soFar });
      return { next: next.map(({ id }) => id), route };
    },
  };
}

async function play(player: Player, { history, tasks }: Trial, clock: Clock): Promise<Scored[]> {
  const tallies = [];
  let learned = 0;
  await teach(player, history, clock);

  for (const { at, group, attempts } of tasks) {
    clock.now = at;

    const scores = [];
    for (const attempt of attempts) {
      if (attempt.outcome === 'accepted') scores.push(...(await score(player, attempt)));
    }
    tallies.push({ ...pool(scores), group });

    for (const attempt of attempts) await player.learn({ ...attempt, id: `run-${learned++}` });
  }
  return tallies;
}

async function score(player: Player, { task, calls }: Attempt): Promise<Partial<Tally>[]> {
  const route = routeOf(calls);
  const scores: Partial<Tally>[] = [];

  for (const [step, id] of route.entries()) {
    const advice = await player.advise(task, route.slice(0, step));

    scores.push({
      steps: 1,
      top1: Number(advice.next[0] === id),
      top3: Number(advice.next.slice(0, 3).includes(id)),
    });
    if (step === 0 && advice.route) scores.push(scoreHint(advice.route, route));
    if (step === 0 && player.listFor) scores.push(scoreList(await player.listFor(task), route));
  }
  return scores;
}

function scoreHint(hinted: readonly string[], route: readonly string[]): Partial<Tally> {
  const named = [...new Set(hinted)];
  const right = named.filter((id) => route.includes(id)).length;

  return { runs: 1, hinted: Number(named.length > 0), named: named.length, right, used: new Set(route).size };
}

function scoreList({ cost, offers }: ToolList, route: readonly string[]): Partial<Tally> {
  return { listCost: cost, offered: Number(route.every(offers)) };
}

function pool(tallies: readonly Partial<Tally>[]): Tally {
  return Object.fromEntries(
    COUNTS.map((count) => [count, sumOf(tallies, (tally) => tally[count] ?? 0)]),
  ) as Tally;
}
