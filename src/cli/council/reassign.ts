import { type Define, examples } from '../command.js';
import { reportDecision, withCouncil } from './deliberate.js';
import { ruledOnItem } from './items.js';
import { itemCapOption, type RulingOptions, rulingFrom, takesSubtaskRuling } from './ruling.js';

export const define: Define = (command) => {
  examples(takesSubtaskRuling(command), 'formicary reassign t-4f09c2a1b7 --to legal-analyst')
    .requiredOption('--to <agent>', 'who makes one more attempt')
    .addOption(itemCapOption())
    .action(async (id: string, options: RulingOptions & { to: string }) => {
      if (await ruledOnItem(id, { name: 'reassignItem', agent: options.to }, options)) return;

      const ruling = { ...rulingFrom(id, options), agent: options.to };
      reportDecision(options, await withCouncil(options, (council) => council.reassign(ruling)));
    });
};
