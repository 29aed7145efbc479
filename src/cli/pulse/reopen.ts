import type { Define } from '../command.js';
import { common, type Options, open, show } from './session.js';

export const define: Define = (command) => {
  common(command, 'reopen IDEA-003 --reason "Two customers have asked since"')
    .argument('<id>', 'a rejected or deferred idea')
    .option('--reason <text>', 'why')
    .action(async (id: string, options: Options & { reason?: string }) => {
      const decision = await (await open(options)).reopen(id, { reason: options.reason });

      show(options, decision, () => `${decision.id} is open again.`);
    });
};
