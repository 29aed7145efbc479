import { quantile, sumOf } from '../../base/collections.js';
import { paragraphs } from '../../base/phrases.js';
import type { Arm } from '../arms.js';
import { type Learner, openLearner } from '../learner.js';
import type { Trial } from '../replay/replay.js';
import { type ArmResult, type Measure, resultsOf } from '../results.js';
import { WordIndex } from '../word-index.js';
import type { Attempt } from '../workloads/schedule.js';
import { Agent, type Endpoint, type Episode, type Usage, usdOf } from './agent.js';
import { referenceOf, requireLegalNames } from './world.js';

type Scored = Episode & { group: string; isHinted: boolean };

interface Runner extends Arm {
  learner: Learner;
  /** Prose accounts of this arm's earlier successes. */
  memory: WordIndex<string>;
  items: Scored[];
}

/** Puts the same tasks to a real model under each arm. An arm learns from its own runs alone. */
export async function runLive(trial: Trial, endpoint: Endpoint): Promise<ArmResult[]> {
  const { catalogue, tasks, arms, seed, onProgress } = trial;
  const planned = tasks.map((task) => ({ ...task, reference: referenceOf(task) }));
  requireLegalNames(catalogue);

  const agent = new Agent(endpoint);
  const clock = { now: 0 };
  const runners: Runner[] = [];
  for (const arm of arms) {
    runners.push({
      ...arm,
      learner: await openLearner(arm, catalogue, clock),
      memory: new WordIndex(),
      items: [],
    });
  }

  for (const [index, { at, group, reference }] of planned.entries()) {
    onProgress(`Task ${index + 1} of ${tasks.length}`);
    clock.now = at;

    // Whoever goes later finds more in the endpoint's cache, so the arms take turns to go first.
    for (const runner of index % 2 ? runners.toReversed() : runners) {
      runner.items.push({ ...(await runTask(runner, reference, agent, trial)), group });
    }
  }

  for (const { learner } of runners) await learner.trails.close();
  return resultsOf(runners, {
    measures: measuresAt(endpoint.usdPerMillionTokens),
    pool: (items) => items,
    seed,
  });
}

async function runTask(runner: Runner, reference: Attempt, agent: Agent, { catalogue }: Trial) {
  const { learner, memory } = runner;
  const { task } = reference;

  const hint = runner.isSilent ? undefined : (await learner.trails.consult({ task })).hint;
  const account = runner.hasMemory ? memory.search(task)[0]?.item : undefined;
  const { offers } = await learner.listFor(task);
  const tools = catalogue
    .filter(({ id }) => offers(id))
    .map(({ inputSchema = { type: 'object' }, ...rest }) => ({ ...rest, inputSchema }));

  const prompt = paragraphs(task, account, hint);
  const episode = await agent.attempt(reference, { prompt, tools });
  const { calls, isSuccess } = episode;

  const outcome = isSuccess ? 'accepted' : 'abandoned';
  await learner.learn({ id: `run-${runner.items.length}`, task, calls, outcome, tokens: tokensOf(episode) });
  if (isSuccess) memory.add(task, accountOf(task, episode));

  return { ...episode, isHinted: hint !== undefined };
}

function accountOf(task: string, { calls }: Episode): string {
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
