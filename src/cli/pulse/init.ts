import { readFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { Define } from '../command.js';
import { note } from '../output.js';
import { common, type Options, open, show } from './session.js';

const FIRST_STEPS =
  'Commit these files, and bring them to main. Then write the business analysis, and post a first idea with formicary pulse idea "…".';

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
      const pulse = await open(options);
      const wasSetUp = pulse.isSetUp();
      const steps = await pulse.init({ name, skills, ci, hooks });

      show(options, steps, () => steps.map(({ action, file }) => `${action.padEnd(8)}  ${file}`).join('\n'));
      for (const { file } of steps.filter(({ file }) => isForeignHook(resolve(pulse.root, file)))) {
        note(
          `${file} was there already. Add this line to it: formicary pulse git-hook ${basename(file)} "$@"`,
        );
      }
      if (!wasSetUp) note(`\n${FIRST_STEPS}`);
    });
};

function isForeignHook(path: string): boolean {
  return /commit(-msg)?$/.test(path) && !readFileSync(path, 'utf8').includes('pulse git-hook');
}
