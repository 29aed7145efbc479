import { type PruneResult, prune } from '../../app/upkeep/prune.js';
import { counted } from '../../base/phrases.js';
import { minuteOf } from '../../base/time.js';
import { locateProject } from '../../system/locate.js';
import { type Define, examples, jsonOption, numberIn } from '../command.js';
import { consents } from '../consent.js';
import { answerNo, inert, note, report } from '../output.js';

const DEFAULT_DAYS = 90;
const MAX_DAYS = 36_500;

interface Options {
  olderThan: number;
  yes?: boolean;
  json?: boolean;
}

export const define: Define = (command) => {
  examples(command, 'formicary prune', 'formicary prune --older-than 30 --yes')
    .option(
      '--older-than <days>',
      'only what was finished this long ago',
      numberIn(0, MAX_DAYS),
      DEFAULT_DAYS,
    )
    .option('-y, --yes', 'remove it without asking')
    .addOption(jsonOption())
    .action(async (options: Options) => {
      const run = (isDryRun: boolean) => prune(locateProject(), { days: options.olderThan, isDryRun });

      const plan = options.yes ? undefined : await run(true);
      const isDeclined = plan && !(listOf(plan) && (await consents(`Remove ${listOf(plan)}?`)));
      const result = isDeclined ? plan : await run(false);

      report(options, { ...result, removed: !isDeclined }, describe);
      for (const { taskId, problem } of result.unverified)
        note(inert(`Task ${taskId} stays, as it does not verify. ${problem}`));
      if (result.unverified.length > 0) answerNo();
    });
};

function describe(result: PruneResult & { removed: boolean }): string {
  const list = listOf(result);
  if (!list) return `There is nothing to remove from before ${minuteOf(result.before)}.`;

  return result.removed ? `Removed ${list}.` : `This would remove ${list}. Add --yes to do it.`;
}

function listOf({ tasks, transcripts, attempts, folders, copies }: PruneResult): string {
  const parts = [
    tasks && `the events of ${counted(tasks, 'finished task')}`,
    transcripts && counted(transcripts, 'transcript'),
    attempts && counted(attempts, 'undelivered attempt'),
    folders && counted(folders, 'unused folder'),
    copies && `${counted(copies, 'copy')} from before an upgrade`,
  ];
  return new Intl.ListFormat('en-GB').format(parts.filter((part) => typeof part === 'string'));
}
