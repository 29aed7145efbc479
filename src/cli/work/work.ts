import { dryRun, type WorkOptions, type WorkReport, work } from '../../app/work/work.js';
import { FormicaryError } from '../../base/errors.js';
import { locateProject } from '../../system/locate.js';
import { type Define, examples, jsonOption, numberIn, wholeNumberIn } from '../command.js';
import { answerNo, inert, note, report } from '../output.js';
import { dryRunText, progressLine, shiftText } from './wording.js';

const MAX_PARALLEL = 32;
const INTERRUPTED = 130;

interface Options {
  maxUsd?: number;
  maxItems?: number;
  parallel: number;
  stack?: boolean;
  pr?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

export const define: Define = (command) => {
  examples(
    command,
    'formicary work --dry-run',
    'formicary work --max-usd 10 --parallel 2 --pr',
    'formicary work FEATURE-001-002 --max-items 1',
  )
    .argument('[id]', 'the one item to take (default: the ready ones, most urgent first)')
    .option('--max-usd <amount>', 'start nothing once this much is spent or set aside', numberIn(0))
    .option('--max-items <count>', 'start no more items than this', wholeNumberIn(0))
    .option('--parallel <count>', 'how many items to work on at once', wholeNumberIn(1, MAX_PARALLEL), 1)
    .option('--stack', 'build on the branches of items in review, in place of waiting for their merge')
    .option('--pr', 'push each reviewed branch, and open a pull request with gh')
    .option('--dry-run', 'show the plan and who will see the code, and do nothing')
    .addOption(jsonOption())
    .action(async (id: string | undefined, options: Options) => {
      const interrupt = new AbortController();
      const workOptions = workOptionsFrom(id, options, interrupt.signal);

      if (options.dryRun) {
        const plan = await dryRun(locateProject(), workOptions);
        report(options, plan, dryRunText);
        return plan.faults.length > 0 ? answerNo() : undefined;
      }

      requireLimit(options);
      // Ctrl-C cancels, so that no later run spends money on it. After any other end the next run goes on.
      process.once('SIGINT', () => interrupt.abort());

      const shift = await work(locateProject(), workOptions);
      report(options, shift, shiftText);
      if (!wentWell(shift, id)) answerNo();
      if (shift.stopped === 'interrupted') process.exitCode = INTERRUPTED;
    });
};

function workOptionsFrom(only: string | undefined, options: Options, signal: AbortSignal): WorkOptions {
  const { maxUsd, maxItems, parallel, stack = false, pr = false } = options;

  return {
    ...{ only, maxUsd, maxItems, parallel, stack, pr, signal },
    onNote: (text) => note(inert(text)),
    onEvent(event) {
      const line = progressLine(event);
      if (line) note(line);
    },
  };
}

function requireLimit({ maxUsd, maxItems }: Options): void {
  if (maxUsd !== undefined || maxItems !== undefined) return;

  const remedy = 'Give --max-usd or --max-items, or see the plan with --dry-run.';
  throw new FormicaryError('limit_needed', 'Agents cost money, so work needs a limit.', remedy);
}

function wentWell({ items, stopped }: WorkReport, named: string | undefined): boolean {
  if (stopped === 'cost_unknown' || (named && items.length === 0)) return false;
  return items.every((item) => item.kind === 'in review' && item.pullRequest?.kind !== 'failed');
}
