import { type Define, examples } from '../command.js';
import { reportDecision, withCouncil } from './deliberate.js';
import { ruledOnItem } from './items.js';
import { itemCapOption, type RulingOptions, rulingFrom, takesSubtaskRuling } from './ruling.js';

export const define: Define = (command) => {
  examples(command, 'formicary approve TASK-001', 'formicary approve t-4f09c2a1b7 --note "Checked by hand"');

  takesSubtaskRuling(command)
    .addOption(itemCapOption())
    .action(async (id: string, options: RulingOptions) => {
      if (await ruledOnItem(id, { name: 'approveItem' }, options)) return;

      const ruling = rulingFrom(id, options);
      reportDecision(options, await withCouncil(options, (council) => council.approve(ruling)));
    });
};
