import { type Define, examples } from '../command.js';
import { answerNo, oneLine, report } from '../output.js';
import { type CommonOptions, withCommonOptions, withTrails } from './session.js';

export const define: Define = (command) => {
  examples(command, 'formicary trails unpin release');

  withCommonOptions(command)
    .argument('<name>', 'from "formicary trails show"')
    .action(async (name: string, options: CommonOptions) => {
      const removed = await withTrails((trails) => trails.unpin({ name, scope: options.scope }));

      report(options, { removed }, () =>
        removed
          ? `Removed the pin ${oneLine(name)}.`
          : `There is no pin ${oneLine(name)}. See "formicary trails show".`,
      );
      if (!removed) answerNo();
    });
};
