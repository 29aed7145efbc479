import { quantile, sumOf } from '../../base/collections.js';
import { paragraphs } from '../../base/phrases.js';
import type { Arm } from '../arms.js';
import { type Clock, type Learner, openLearner, teach } from '../learner.js';
import { type Adviser, toolSearch } from '../replay/baselines.js';
import type { Trial } from '../replay/replay.js';
import { type ArmResult, type Measure, resultsOf, type TaskResult } from '../results.js';
import { WordIndex } from '../word-index.js';
import type { Attempt } from '../workloads/schedule.js';
import { Agent, type Endpoint, type Episode, type Usage, usdOf } from './agent.js';
import { referenceOf, requireLegalNames } from './world.js';

/** How many tools a search names. */
const SEARCH_RESULTS = 3;

type Scored = Episode & { group: string; isHinted: boolean };

interface Runner extends Arm {
  /** A silent arm has none. */
  learner: Learner | undefined;
  search: Adviser | undefined;
  /** Prose accounts of this arm's earlier successes. */
  memory: WordIndex<string>;
  items: Scored[];
}

/** Puts the same tasks to a real model under each arm. An arm learns from the history and from its own runs alone. */
export async function runLive(trial: Trial, endpoint: Endpoint): Promise<ArmResult[]> {
  const { catalogue, tasks, arms, seed, onProgress } = trial;
  const planned = tasks.map((task) => ({ ...task, reference: referenceOf(task) }));
  requireLegalNames(catalogue);

  const agent = new Agent(endpoint);
  const clock = { now: 0 };
  const runners: Runner[] = [];
  for (const arm of arms) runners.push(await openRunner(arm, trial, clock));

  for (const [index, { at, group, reference }] of planned.entries()) {
    onProgress(`Task ${index + 1} of ${tasks.length}`);
    clock.now = at;

    // Whoever goes later finds more in the endpoint's cache, so the arms take turns to go first.
    for (const runner of index % 2 ? runners.toReversed() : runners) {
      runner.items.push({ ...(await runTask(runner, reference, agent, trial)), group });
    }
  }

  for (const { learner } of runners) await learner?.trails.close();

  const measures = measuresAt(endpoint.usdPerMillionTokens);
  return resultsOf(runners, { measures, pool: (items) => items, seed }).map((result, index) => ({
    ...result,
    tasks: runners[index]?.items.map(outlineOf),
  }));
}

async function openRunner(arm: Arm, { catalogue, history }: Trial, clock: Clock): Promise<Runner> {
  const learner = arm.isSilent ? undefined : await openLearner(arm, catalogue, clock);
  if (learner) await teach(learner, history, clock);

  const memory = new WordIndex<string>();
  for (const run of arm.hasMemory ? history.flatMap(({ attempts }) => attempts) : []) {
    if (run.outcome === 'accepted') memory.add(run.task, accountOf(run));
  }
  return { ...arm, learner, memory, search: arm.hasSearch ? toolSearch(catalogue) : undefined, items: [] };
}

async function runTask(runner: Runner, reference: Attempt, agent: Agent, { catalogue }: Trial) {
  const { learner, memory } = runner;
  const { task, available } = reference;

  const hint = await hintFor(runner, reference);
  const account = runner.hasMemory ? memory.search(task)[0]?.item : undefined;
  const list = await learner?.listFor(task);
  const tools = catalogue
    .filter(({ id }) => available?.includes(id) ?? true)
    .filter(({ id }) => list?.offers(id) ?? true)
    .map(({ inputSchema = { type: 'object' }, ...rest }) => ({ ...rest, inputSchema }));

  // The hint goes where the adapters put it: after the user's words, in the same message.
  const prompt = paragraphs(task, account, hint);
  const episode = await agent.attempt(reference, { prompt, tools });
  const { calls, isSuccess } = episode;

  const outcome = isSuccess ? 'accepted' : 'abandoned';
  await learner?.learn({ id: `run-${runner.items.length}`, task, calls, outcome, tokens: tokensOf(episode) });
  if (isSuccess) memory.add(task, accountOf({ task, calls }));

  return { ...episode, isHinted: hint !== undefined };
}

/** The hint of trails, or in its place what a search of the descriptions finds. */
async function hintFor(
  { learner, search }: Runner,
  { task, available }: Attempt,
): Promise<string | undefined> {
  if (!search) return (await learner?.trails.consult({ task, available }))?.hint;

  const { next } = await search.advise(task, []);
  const found = next.filter((id) => available?.includes(id) ?? true).slice(0, SEARCH_RESULTS);
  return found.length > 0
    ? `Tool search: the best matches for this task are ${found.join(', ')}.`
    : undefined;
}

/** It holds no text of the task, no argument and no result, so that a report can be shared. */
function outlineOf({ group, isHinted, isSuccess, calls, usage }: Scored): TaskResult {
  return {
    group,
    isHinted,
    isSuccess,
    calls: calls.map(({ capability, ok }) => ({ capability, ok })),
    usage,
  };
}

function accountOf({ task, calls }: Pick<Attempt, 'task' | 'calls'>): string {
  const steps = calls.map(({ capability, ok }) => `${capability} ${ok ? 'worked' : 'failed'}`);
  return `Memory: on the earlier task "${task}", ${steps.join(', then ')}.`;
}

function tokensOf({ usage }: Episode): number {
  return usage.input + usage.output;
}

function measuresAt(prices: Usage): Record<string, Measure<readonly Scored[]>> {
  const attemptsOf = ({ calls }: Episode) => 1 + calls.filter(({ ok }) => !ok).length;

  return {
    success: mean(({ isSuccess }) => 100 * Number(isSuccess)),
    firstTry: mean((episode) => 100 * Number(episode.isSuccess && attemptsOf(episode) === 1)),
    attempts: mean(attemptsOf),
    hinted: mean(({ isHinted }) => 100 * Number(isHinted)),
    tokensPerSuccess: perSuccess(tokensOf),
    cachedPerSuccess: perSuccess(({ usage }) => usage.cached),
    uncachedPerSuccess: perSuccess((episode) => tokensOf(episode) - episode.usage.cached),
    usdPerSuccess: perSuccess(({ usage }) => usdOf(usage, prices)),
    medianTokens: amongSuccesses(0.5),
    p95Tokens: amongSuccesses(0.95),
  };
}

function mean(amountOf: (episode: Scored) => number): Measure<readonly Scored[]> {
  return { of: (sample) => sumOf(sample.flat(), amountOf) / sample.flat().length };
}

/** What failed tasks spent is counted too, so that giving up early saves nothing. */
function perSuccess(amountOf: (episode: Scored) => number): Measure<readonly Scored[]> {
  return { isRelative: true, of: (sample) => sumOf(sample.flat(), amountOf) / successesIn(sample).length };
}

function amongSuccesses(share: number): Measure<readonly Scored[]> {
  return {
    isRelative: true,
    of: (sample) => quantile(successesIn(sample).map(tokensOf), share) ?? Number.NaN,
  };
}

function successesIn(sample: readonly (readonly Scored[])[]): Scored[] {
  return sample.flat().filter(({ isSuccess }) => isSuccess);
}
