import { operations } from '../../app/work/operations.js';
import { dryRun } from '../../app/work/run.js';
import { FormicaryError } from '../../base/errors.js';
import { validate } from '../../base/validate.js';
import { Budget } from '../../work/budget.js';
import { type Define, examples, jsonOption, wholeNumberIn } from '../command.js';
import { answerNo, report } from '../output.js';
import { carryOut } from './carry-out.js';
import { hasLimit, inSession, type Limits, type Session, takesLimits } from './session.js';
import { dryRunText } from './wording.js';

const MAX_PARALLEL = 32;

interface Options extends Limits {
  task?: string;
  watch?: boolean;
  label?: string;
  agent?: string;
  parallel: number;
  stack?: boolean;
  pr?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

export const define: Define = (command) => {
  examples(
    command,
    'formicary work --task "Accept a leading + in numbers" --max-usd 5',
    'formicary work --dry-run',
    'formicary work --watch --max-usd 50 --parallel 2 --pr',
  )
    .argument('[id]', 'the one item to take (default: the ready ones, most urgent first)')
    .option('--task <text>', 'make a backlog item of these words, and take it');

  takesLimits(command)
    .option('--watch', 'keep running, and take up replies, merges and new items as they come')
    .option('--label <name>', 'take the GitHub issues that someone with write access gives this label')
    .option('--agent <id>', 'the agent to lead, in place of an election')
    .option('--parallel <count>', 'how many items to work on at once', wholeNumberIn(1, MAX_PARALLEL), 1)
    .option('--stack', 'build on the branches of items in review, in place of waiting for their merge')
    .option('--pr', 'push each reviewed branch, and open a pull request with gh')
    .option('--dry-run', 'show the plan and who will see the code, and do nothing')
    .addOption(jsonOption())
    .action(async (id: string | undefined, options: Options) => {
      refuseWrongUse(id, options);

      await inSession({ ...options, create: !options.dryRun }, async (session) => {
        if (options.dryRun) return showPlan(session, id, options);

        const only = options.task === undefined ? id : await addTask(session, options);
        await carryOut(session, { ...options, only, follow: await following(session, options) });
      });
    });
};

function refuseWrongUse(id: string | undefined, options: Options): void {
  if (options.task !== undefined && (id !== undefined || options.dryRun)) {
    const cause = `--task makes a new item, so it does not go with ${id === undefined ? '--dry-run' : 'an id'}.`;
    throw new FormicaryError('wrong_use', cause, 'Put its words in quotes, and give one of the two.');
  }
  if (options.label !== undefined && (options.dryRun || !options.label.trim())) {
    const cause = options.dryRun
      ? '--label imports issues, so it does not go with --dry-run.'
      : '--label is empty.';
    throw new FormicaryError(
      'wrong_use',
      cause,
      'See what a label brings with pulse import github --dry-run.',
    );
  }
  if (!options.dryRun && !hasLimit(options)) {
    const remedy = 'Give --max-usd or --max-items, or see the plan with --dry-run.';
    throw new FormicaryError('limit_needed', 'Agents cost money, so work needs a limit.', remedy);
  }
}

async function following({ work, caller }: Session, { label, watch }: Options) {
  if (label === undefined) return undefined;

  const { followLabel } = await import('../../app/import.js');
  const follow = followLabel(work.project, label, { signal: caller.signal, tell: work.note });
  // A missing gh or log-in is refused now. Later failures may pass, and are only reported.
  await follow();
  return watch ? follow : undefined;
}

async function showPlan(
  { work, caller }: Session,
  only: string | undefined,
  options: Options,
): Promise<void> {
  const plan = await dryRun(work, {
    ...options,
    only,
    budget: new Budget(options.maxUsd),
    signal: caller.signal,
  });

  report(options, plan, dryRunText);
  if (plan.faults.length > 0) answerNo();
}

async function addTask({ work, caller }: Session, { task }: Options): Promise<string> {
  const { addItem } = operations;
  const { id } = await addItem.run(work, validate(addItem.input, { text: task }, '--task'), caller);

  work.note(`It is ${id} in the backlog.`);
  return id;
}
