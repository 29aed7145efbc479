import { entryIn } from '../../base/collections.js';
import { seededRandom, shuffled } from '../../base/random.js';
import type { Outcome } from '../../trails/inputs.js';
import type { WorkloadRun } from './workload.js';

const START = Date.UTC(2026, 0, 1);
const INTERVAL_MS = 5 * 60_000;

export type Attempt = Pick<WorkloadRun, 'task' | 'calls' | 'tokens' | 'available'> & { outcome: Outcome };

/** A task with every attempt at it, so that none is predicted after another has been learned. */
export interface Scheduled {
  at: number;
  group: string;
  attempts: Attempt[];
}

/** In order of time if every run has one, and otherwise in a seeded order, five minutes apart. History comes first. */
export function schedule(
  runs: readonly WorkloadRun[],
  seed: number,
): Record<'history' | 'tasks', Scheduled[]> {
  const isTimed = runs.every(({ at }) => at !== undefined);
  const ordered = (isHistory: boolean) => {
    const part = runs.filter(({ history = false }) => history === isHistory);
    const tasks = tasksIn(part, isTimed);
    return isTimed ? tasks.sort((a, b) => a.at - b.at) : shuffled(tasks, seededRandom(seed, 'order'));
  };

  const history = ordered(true);
  const all = [...history, ...ordered(false)].map((task, index) =>
    isTimed ? task : { ...task, at: START + (index + 1) * INTERVAL_MS },
  );
  return { history: all.slice(0, history.length), tasks: all.slice(history.length) };
}

function tasksIn(runs: readonly WorkloadRun[], isTimed: boolean): Scheduled[] {
  const tasks = new Map<string | number, Scheduled>();

  for (const [index, run] of runs.flatMap(turnsOf).entries()) {
    const { task, calls, tokens, available, success } = run;
    const outcome = run.outcome ?? (success === false ? 'abandoned' : 'accepted');
    const key = run.taskId ?? (isTimed ? index : task);
    const first = (): Scheduled => ({
      at: run.at ?? 0,
      group: run.group ?? run.taskId ?? task,
      attempts: [],
    });

    entryIn(tasks, key, first).attempts.push({ task, calls, tokens, available, outcome });
  }
  return [...tasks.values()];
}

/** Each turn of a reference conversation is a task. A recorded one has a single verdict, so it stays whole. */
function turnsOf(run: WorkloadRun): WorkloadRun[] {
  if (!run.followUps || run.success !== undefined || run.outcome !== undefined) return [run];

  return [run.task, ...run.followUps].map((task, turn) => {
    return {
      task,
      group: run.group,
      at: run.at,
      calls: run.calls.filter((call) => (call.turn ?? 0) === turn),
    };
  });
}
