import { type Define, examples } from '../command.js';
import { answerNo, report } from '../output.js';
import { withCouncil } from './deliberate.js';
import { ruledOnItem } from './items.js';
import { type RulingOptions, rulingFrom, takesRuling } from './ruling.js';
import { endingText } from './wording.js';

export const define: Define = (command) => {
  examples(takesRuling(command), 'formicary cancel t-4f09c2a1b7').action(
    async (id: string, options: RulingOptions) => {
      if (await ruledOnItem(id, { name: 'cancelItem' }, options)) return;

      const { by, note } = rulingFrom(id, options);
      const decision = await withCouncil(options, (council) => council.cancel(id, { by, note }));

      report(options, decision, endingText);
      if (decision.status !== 'cancelled') answerNo();
    },
  );
};
