import { type Define, examples } from '../command.js';
import { report } from '../output.js';
import { type RulingOptions, rulingFrom, takesSubtaskRuling, withCouncil } from './deliberate.js';
import { endingText } from './wording.js';

export const define: Define = (command) => {
  examples(
    takesSubtaskRuling(command),
    'formicary reject t-4f09c2a1b7 --note "The figures are wrong"',
  ).action(async (id: string, options: RulingOptions) => {
    report(
      options,
      await withCouncil(options, (council) => council.reject(rulingFrom(id, options))),
      endingText,
    );
  });
};
