import { type Define, numberIn } from '../command.js';
import { answerNo, note } from '../output.js';
import { commaList, common, type Options, open, show, warn } from './session.js';
import { describeClaim } from './wording.js';

export const define: Define = (command) => {
  common(command, 'claim FEATURE-001-002 --as ana --files src/photos')
    .argument('<id>', 'an item')
    .option('--files <paths>', 'the paths or globs that the work will touch', commaList)
    .option('--hours <hours>', 'how long it lasts unless renewed (default: pulse.claimHours)', numberIn(0))
    .action(async (id: string, options: Options & { files?: string[]; hours?: number }) => {
      const pulse = await open(options);
      const result = await pulse.claim(id, { files: options.files, hours: options.hours });

      show(options, result, describeClaim);
      if (result.kind === 'held')
        note(`If they have stopped, a person ends it with formicary pulse release ${result.id} --force.`);
      warn(pulse);
      if (result.kind !== 'won') answerNo();
    });
};
