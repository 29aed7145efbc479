import { withRecords } from '../../app/stores.js';
import { paragraphs } from '../../base/phrases.js';
import { type Define, examples, jsonOption } from '../command.js';
import { report } from '../output.js';
import { itemNamed } from './items.js';
import { configOption, type ProjectOptions, projectFor } from './project.js';
import { costTable, resultText, traceText } from './wording.js';

export const define: Define = (command) => {
  examples(command, 'formicary trace t-4f09c2a1b7')
    .argument('<id>', 'the task, or an item of work')
    .addOption(configOption())
    .addOption(jsonOption())
    .action(async (mention: string, options: ProjectOptions) => {
      const item = await itemNamed(mention, options);
      const id = item?.id.toLowerCase() === mention.toLowerCase() ? (item.round?.taskId ?? mention) : mention;

      const trace = await withRecords(projectFor(options), async (records) => {
        return { decision: await records.decision(id), events: await records.trace(id) };
      });

      report(options, trace, ({ decision, events }) =>
        paragraphs(traceText(events), costTable(decision.costs), resultText(decision)),
      );
    });
};
