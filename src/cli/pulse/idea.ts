import type { PostedIdea } from '../../pulse/filter/decide.js';
import type { Define } from '../command.js';
import { common, type Options, open, postable, posterFor, show } from './session.js';
import { assessmentLines } from './wording.js';

export const define: Define = (command) => {
  postable(common(command, 'idea "Remind tenants by mail when a reading is due"'), 'ideas')
    .argument('<text...>', 'the idea, in a sentence or two')
    .action(async (words: string[], options: Options) => {
      const pulse = await open(options);
      const post = posterFor(pulse, options, 'ideas');
      const idea = await pulse.idea(words.join(' '));

      show(options, idea, describe);
      await post([`${idea.id} from ${pulse.actor}: ${idea.text}`, ...assessmentLines(idea)].join('\n'));
    });
};

function describe(idea: PostedIdea): string {
  const summary = `${idea.id} is posted${idea.flagged ? ', and flagged' : ''}. It becomes work only if a person accepts it.`;
  return [summary, ...assessmentLines(idea)].join('\n');
}
