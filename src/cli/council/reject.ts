import { type Define, examples } from '../command.js';
import { report } from '../output.js';
import { withCouncil } from './deliberate.js';
import { ruledOnItem } from './items.js';
import { type RulingOptions, rulingFrom, takesSubtaskRuling } from './ruling.js';
import { endingText } from './wording.js';

export const define: Define = (command) => {
  examples(command, 'formicary reject t-4f09c2a1b7 --note "The figures are wrong"');

  takesSubtaskRuling(command).action(async (id: string, options: RulingOptions) => {
    if (await ruledOnItem(id, { name: 'rejectItem' }, options)) return;

    const ruling = rulingFrom(id, options);
    report(options, await withCouncil(options, (council) => council.reject(ruling)), endingText);
  });
};
