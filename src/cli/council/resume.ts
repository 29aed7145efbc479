import { type Define, examples, jsonOption } from '../command.js';
import { answerNo, report } from '../output.js';
import { withCouncil } from './deliberate.js';
import { configOption, type ProjectOptions } from './project.js';
import { endingText } from './wording.js';

export const define: Define = (command) => {
  examples(command, 'formicary resume')
    .addOption(configOption())
    .addOption(jsonOption())
    .action(async (options: ProjectOptions) => {
      const decisions = await withCouncil(options, (council) => council.resume());
      const endings = decisions.map((decision) => endingText(decision, options));

      report(options, decisions, () => endings.join('\n') || 'No task was interrupted.');
      if (decisions.some(({ status }) => status !== 'committed')) answerNo();
    });
};
