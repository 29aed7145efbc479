import type { Define } from '../command.js';
import { answerNo, note } from '../output.js';
import { common, type Options, open, postable, posterFor, show } from './session.js';
import { describeClaim } from './wording.js';

export const define: Define = (command) => {
  postable(common(command, 'done FEATURE-001-002'), 'reviews')
    .argument('<id>', 'an item')
    .action(async (id: string, options: Options) => {
      const pulse = await open(options);
      const post = posterFor(pulse, options, 'reviews');
      const result = await pulse.done(id);

      show(options, result, describeClaim);
      if (result.kind === 'held') note('Act as the holder with --as.');
      if (result.kind === 'held' || result.kind === 'closed') answerNo();
      if (result.kind === 'in review')
        await post(`${pulse.actor} asks for a review of ${result.id}: ${result.title}`);
    });
};
