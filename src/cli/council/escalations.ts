import { withRecords } from '../../loop/stores.js';
import { locateProject } from '../../project/locate.js';
import { type Define, examples } from '../command.js';
import { report } from '../output.js';
import { jsonOption } from './project.js';
import { escalationText } from './wording.js';

export const define: Define = (command) => {
  examples(command, 'formicary escalations')
    .addOption(jsonOption())
    .action(async (options: { json?: boolean }) => {
      const waiting = await withRecords(locateProject(), (records) => records.escalations());
      report(
        options,
        waiting,
        () => waiting.map(escalationText).join('\n\n') || 'Nothing waits for a person.',
      );
    });
};
