import { type Define, numberIn } from '../command.js';
import { inert, note } from '../output.js';
import { common, type Options, openFresh, show } from './session.js';

export const define: Define = (command) => {
  common(command, 'context FEATURE-001-002 --budget 2000')
    .argument('<id>', 'an item')
    .option('--budget <tokens>', 'the most tokens to use (default: 4000)', numberIn(50))
    .action(async (id: string, options: Options & { budget?: number }) => {
      const context = await (await openFresh(options)).context(id, { budget: options.budget });

      show(options, context, ({ text }) => text);
      if (context.cut.length) note(inert(`Cut to fit the budget: ${context.cut.join('; ')}.`));
    });
};
