import type { Define } from '../command.js';
import { common, type Options, open, show } from './session.js';

export const define: Define = (command) => {
  common(command, 'defer IDEA-003 --reason "After the pilot" --until 2027-03-01')
    .argument('<id>', 'an idea')
    .requiredOption('--reason <text>', 'why')
    .option('--until <date>', 'the day it returns to triage (default: it stays on the roadmap agenda)')
    .action(async (id: string, options: Options & { reason: string; until?: string }) => {
      const { reason, until } = options;
      const decision = await (await open(options)).defer(id, { reason, until });

      show(options, decision, () => `${decision.id} is deferred${until ? ` until ${until}` : ''}.`);
    });
};
