import type { Define } from '../command.js';
import { note } from '../output.js';
import { common, type Options, open, show } from './session.js';

const FIRST_STEPS =
  'Commit these files, and bring them to main. Add a first item with formicary pulse new task "…".';

interface InitFlags extends Options {
  name?: string;
  skills?: string;
  full?: boolean;
  hooks?: boolean;
  ci?: boolean;
}

export const define: Define = (command) => {
  common(command, 'init --hooks --ci')
    .option('--name <project>', "the project's name (default: the folder's)")
    .option('--full', 'write the templates and skills of every phase now')
    .option('--skills <folder>', 'write the phase skills now, to this folder (default: .claude/skills)')
    .option('--hooks', 'install git hooks that name the item in commits and renew claims')
    .option('--ci', 'add a GitHub workflow that runs the check')
    .action(async (options: InitFlags) => {
      const { name, skills, full, ci } = options;
      const hooks = options.hooks ? process.argv.slice(0, 2) : undefined;
      const pulse = await open(options);
      const wasSetUp = pulse.isSetUp();
      const steps = await pulse.init({ name, skills, full, ci, hooks });

      show(options, steps, () =>
        steps
          .filter(({ advice }) => !advice)
          .map(({ action, file }) => `${action.padEnd(8)}  ${file}`)
          .join('\n'),
      );
      for (const { advice } of steps) if (advice) note(advice);
      if (!wasSetUp) note(`\n${FIRST_STEPS}`);
    });
};
