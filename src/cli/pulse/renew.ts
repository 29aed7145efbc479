import type { Define } from '../command.js';
import { answerNo } from '../output.js';
import { common, type Options, open, show } from './session.js';
import { describeClaim } from './wording.js';

export const define: Define = (command) => {
  common(command, 'renew FEATURE-001-002')
    .argument('<id>', 'an item')
    .action(async (id: string, options: Options) => {
      const result = await (await open(options)).renew(id);

      show(options, result, describeClaim);
      if (result.kind !== 'renewed') answerNo();
    });
};
