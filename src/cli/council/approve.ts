import { type Define, examples } from '../command.js';
import {
  type RulingOptions,
  reportDecision,
  rulingFrom,
  takesSubtaskRuling,
  withCouncil,
} from './deliberate.js';

export const define: Define = (command) => {
  examples(takesSubtaskRuling(command), 'formicary approve t-4f09c2a1b7 --note "Checked by hand"').action(
    async (id: string, options: RulingOptions) => {
      reportDecision(
        options,
        await withCouncil(options, (council) => council.approve(rulingFrom(id, options))),
      );
    },
  );
};
