import { type Define, examples, numberIn } from '../command.js';
import { inert, report } from '../output.js';
import { withCouncil } from './deliberate.js';
import { ruledOnItem } from './items.js';
import { type RulingOptions, rulingFrom, takesSubtaskRuling } from './ruling.js';

const WORDS = new Map([
  ['good', '1'],
  ['bad', '0'],
]);

export const define: Define = (command) => {
  examples(takesSubtaskRuling(command), 'formicary outcome t-4f09c2a1b7 bad --note "Reverted a day later"')
    .argument('<quality>', 'good, bad, or a number from 0 to 1', (text) =>
      numberIn(0, 1)(WORDS.get(text.toLowerCase()) ?? text),
    )
    .action(async (id: string, quality: number, options: RulingOptions) => {
      if (await ruledOnItem(id, { name: 'rateItem', quality }, options)) return;

      const outcome = { ...rulingFrom(id, options), quality };
      const decision = await withCouncil(options, (council) => council.reportOutcome(outcome));

      report(options, decision, () => inert(`The ledger now holds a quality of ${quality} for ${id}.`));
    });
};
