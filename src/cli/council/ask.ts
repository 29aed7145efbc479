import { questionAsWork } from '../../council/council.js';
import { GENERAL } from '../../council/names.js';
import { type Define, examples, jsonOption } from '../command.js';
import { decideOnce } from './decide-once.js';
import { configOption, type ProjectOptions } from './project.js';

export const define: Define = (command) => {
  examples(command, 'formicary ask "Should the queue live in PostgreSQL or in Redis?"')
    .argument('<question>', 'what to decide; at least three agents must be able to argue')
    .option('--capability <name>', 'the skill whose record weighs the answers')
    .option('--id <id>', 'a name for the question')
    .addOption(configOption())
    .addOption(jsonOption())
    .action(async (question: string, options: ProjectOptions & { id?: string; capability?: string }) => {
      const { capability = GENERAL } = options;
      const work = { ...questionAsWork(question.trim(), capability), id: options.id };

      await decideOnce(options, work, (council, id) => council.ask({ id, question, capability }));
    });
};
