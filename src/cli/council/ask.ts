import { type Define, examples, jsonOption } from '../command.js';
import { reportDecision, withCouncil } from './deliberate.js';
import { configOption, type ProjectOptions } from './project.js';

export const define: Define = (command) => {
  examples(command, 'formicary ask "Should the queue live in PostgreSQL or in Redis?"')
    .argument('<question>', 'what to decide; at least three agents must be able to argue')
    .option('--capability <name>', 'the skill whose record weighs the answers')
    .option('--id <id>', 'a name for the question')
    .addOption(configOption())
    .addOption(jsonOption())
    .action(async (question: string, options: ProjectOptions & { id?: string; capability?: string }) => {
      const input = { id: options.id, question, capability: options.capability };
      reportDecision(options, await withCouncil(options, (council) => council.ask(input)));
    });
};
