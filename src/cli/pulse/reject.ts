import type { Define } from '../command.js';
import { common, type Options, open, show } from './session.js';

export const define: Define = (command) => {
  common(command, 'reject IDEA-002 --reason "Landlords bill in their own tools"')
    .argument('<id>', 'an idea')
    .requiredOption('--reason <text>', 'why; it is shown to whoever has the idea again')
    .action(async (id: string, options: Options & { reason: string }) => {
      const decision = await (await open(options)).reject(id, { reason: options.reason });
      show(options, decision, () => `${decision.id} is rejected.`);
    });
};
