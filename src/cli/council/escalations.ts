import { withRecords } from '../../app/stores.js';
import { type Define, examples, jsonOption } from '../command.js';
import { report } from '../output.js';
import { configOption, type ProjectOptions, projectFor } from './project.js';
import { escalationText } from './wording.js';

export const define: Define = (command) => {
  examples(command, 'formicary escalations')
    .addOption(configOption())
    .addOption(jsonOption())
    .action(async (options: ProjectOptions) => {
      const waiting = await withRecords(projectFor(options), (records) => records.escalations());
      const texts = waiting.map((escalation) => escalationText(escalation, options));

      report(options, waiting, () => texts.join('\n\n') || 'Nothing waits for a person.');
    });
};
