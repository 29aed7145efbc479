import { type Define, numberIn } from '../command.js';
import { answerNo } from '../output.js';
import { commaList, common, type Options, open, show, warn } from './session.js';
import { describeClaim } from './wording.js';

export const define: Define = (command) => {
  common(command, 'claim FEATURE-001-002 --as ana --files src/photos')
    .argument('<id>')
    .option('--files <paths>', 'the paths or globs that the work will touch', commaList)
    .option('--hours <hours>', 'how long it lasts unless renewed (default: pulse.claimHours)', numberIn(0))
    .action(async (id: string, options: Options & { files?: string[]; hours?: number }) => {
      const pulse = await open(options);
      const result = await pulse.claim(id, { files: options.files, hours: options.hours });

      show(options, result, describeClaim);
      warn(pulse);
      if (result.kind !== 'won') answerNo();
    });
};
