import { type Define, examples, jsonOption, numberIn } from '../command.js';
import { answerNo, report } from '../output.js';
import { withCouncil } from './deliberate.js';
import { configOption, type ProjectOptions } from './project.js';
import { endingText } from './wording.js';

export const define: Define = (command) => {
  examples(command, 'formicary resume', 'formicary resume --max-usd 5')
    .option('--max-usd <amount>', 'the most to spend from now on, on all the tasks together', numberIn(0))
    .addOption(configOption())
    .addOption(jsonOption())
    .action(async (options: ProjectOptions & { maxUsd?: number }) => {
      const decisions = await withCouncil(options, (council) => council.resume({ maxUsd: options.maxUsd }));
      const endings = decisions.map((decision) => endingText(decision, options));

      report(options, decisions, () => endings.join('\n') || 'No task was interrupted.');
      if (decisions.some(({ status }) => status !== 'committed')) answerNo();
    });
};
