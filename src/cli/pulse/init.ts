import type { Define } from '../command.js';
import { note } from '../output.js';
import { common, type Options, open, show } from './session.js';

interface InitFlags extends Options {
  name?: string;
  skills?: string;
  hooks?: boolean;
  ci?: boolean;
}

export const define: Define = (command) => {
  common(command, 'init --hooks --ci')
    .option('--name <project>', "the project's name (default: the folder's)")
    .option('--skills <folder>', 'where the phase skills go (default: .claude/skills)')
    .option('--hooks', 'install git hooks that name the item in commits and renew claims')
    .option('--ci', 'add a GitHub workflow that runs the check')
    .action(async (options: InitFlags) => {
      const { name, skills, ci } = options;
      const hooks = options.hooks ? process.argv.slice(0, 2) : undefined;
      const steps = await (await open(options)).init({ name, skills, ci, hooks });

      show(options, steps, () => steps.map(({ action, file }) => `${action.padEnd(8)}  ${file}`).join('\n'));
      if (hooks && steps.some(({ file, action }) => action === 'kept' && /commit(-msg)?$/.test(file))) {
        note(
          'A git hook was already there. To call ours from it, add: formicary pulse git-hook <its name> "$@"',
        );
      }
      note(
        '\nCommit these files. Then write the business analysis, and post a first idea with formicary pulse idea "…".',
      );
    });
};
