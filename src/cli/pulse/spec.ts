import type { Define } from '../command.js';
import { note } from '../output.js';
import { common, type Options, openFresh, show } from './session.js';

export const define: Define = (command) => {
  common(command, 'spec FEATURE-001-002')
    .argument('<id>', 'an item, which has no file yet if it came from an idea')
    .action(async (id: string, options: Options) => {
      const spec = await (await openFresh(options)).spec(id);

      show(options, spec, ({ file }) => file);
      if (!spec.created) note('It was already there.');
    });
};
