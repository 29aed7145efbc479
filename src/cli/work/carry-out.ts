import { operations } from '../../app/work/operations.js';
import { type RunOptions, runWork, type WorkReport } from '../../app/work/run.js';
import { Budget } from '../../work/budget.js';
import { statusOf } from '../../work/views.js';
import { answerNo, report } from '../output.js';
import type { Limits, Session } from './session.js';
import { reportText } from './wording.js';

type Options = Omit<RunOptions, 'signal' | 'budget'> & Limits & { json?: boolean };

/** Runs `work` and prints its report. The answer is no unless all that it took is in review or merged. */
export async function carryOut({ work, caller, progress }: Session, options: Options): Promise<void> {
  const running = async () =>
    (await operations.workStatus.run(work, {}, caller)).items.filter(({ state }) => state === 'running');

  const run = async () => {
    const result = await runWork(work, {
      ...options,
      budget: new Budget(options.maxUsd),
      signal: caller.signal,
    });
    const [named] = options.only && result.taken.length === 0 && options.maxItems !== 0 ? result.items : [];
    if (named?.state !== 'running') return result;

    // A watcher was quicker.
    const item = await work.items.whileLocked(named.id, caller.signal, () => work.items.get(named.id));
    return { ...result, items: [statusOf(item)], waiting: [] };
  };

  const result = await progress.during(running, run());
  report(options, result, reportText);
  if (!wentWell(result, options)) answerNo();
}

function wentWell({ items, taken, problems, stopped }: WorkReport, { only }: Options): boolean {
  const judged = only ? items : items.filter(({ id }) => taken.includes(id));
  const isHalted = stopped === 'cost_unknown' || stopped === 'offline' || stopped === 'checkout_changed';

  if (isHalted || problems.length > 0 || (only && items.length === 0)) return false;
  return judged.every(({ state }) => state === 'in review' || state === 'merged');
}
