import { FormicaryError } from '../../base/errors.js';
import { counted } from '../../base/phrases.js';
import { type Define, examples } from '../command.js';
import { report } from '../output.js';
import { type CommonOptions, withCommonOptions, withTrails } from './session.js';

export const define: Define = (command) => {
  examples(command, 'formicary trails reset --yes');

  withCommonOptions(command)
    .option('--yes', 'confirm that it cannot be undone')
    .action(async (options: CommonOptions & { yes?: boolean }) => {
      if (!options.yes) {
        const remedy = 'Add --yes to go on. "formicary trails export" makes a copy first.';
        throw new FormicaryError('unconfirmed', 'This erases all tasks and pins for good.', remedy);
      }

      const result = await withTrails((trails) => trails.forget({ all: true, scope: options.scope }));
      report(options, result, ({ tasks }) => `Forgot ${counted(tasks, 'task')} and all pins.`);
    });
};
