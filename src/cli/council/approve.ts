import { type Define, examples } from '../command.js';
import { reportDecision, withCouncil } from './deliberate.js';
import { type RulingOptions, rulingFrom, takesSubtaskRuling } from './ruling.js';

export const define: Define = (command) => {
  examples(command, 'formicary approve t-4f09c2a1b7 --note "Checked by hand"');

  takesSubtaskRuling(command).action(async (id: string, options: RulingOptions) => {
    const ruling = rulingFrom(id, options);
    reportDecision(options, await withCouncil(options, (council) => council.approve(ruling)));
  });
};
