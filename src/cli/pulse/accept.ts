import { Option } from 'commander';
import type { Acceptance } from '../../pulse/filter/decide.js';
import type { Define } from '../command.js';
import { common, type Options, open, planningOptions, show } from './session.js';

export const define: Define = (command) => {
  planningOptions(
    common(command, 'accept IDEA-001 --priority P1 --outcome OUT-1 --reason "Half of the readings are late"'),
  )
    .argument('<id>', 'an idea, or a row that someone typed into the backlog')
    .option('--reason <text>', 'why')
    .option('--title <title>', "the item's title (default: the idea's text)")
    .addOption(
      new Option('--type <type>', 'what it becomes (default: feature)').choices(['feature', 'epic', 'bug']),
    )
    .action(async (id: string, options: Options & Acceptance) => {
      const { reason, title, type, priority, outcome, epic, dependsOn, files } = options;
      const pulse = await open(options);
      const decision = await pulse.accept(id, {
        reason,
        title,
        type,
        priority,
        outcome,
        epic,
        dependsOn,
        files,
      });

      show(options, decision, ({ id: idea, item }) =>
        item === idea ? `${item} is accepted.` : `${idea} is accepted as ${item}.`,
      );
    });
};
