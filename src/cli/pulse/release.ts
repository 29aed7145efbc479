import type { Define } from '../command.js';
import { answerNo, note } from '../output.js';
import { common, type Options, open, show } from './session.js';
import { describeClaim } from './wording.js';

export const define: Define = (command) => {
  common(command, 'release FEATURE-001-002')
    .argument('<id>', 'an item')
    .option('--force', "release someone else's claim")
    .action(async (id: string, options: Options & { force?: boolean }) => {
      const result = await (await open(options)).release(id, { force: options.force });

      show(options, result, describeClaim);
      if (result.kind === 'held') note('Act as the holder with --as, or add --force.');
      if (result.kind !== 'released') answerNo();
    });
};
