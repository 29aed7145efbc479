import { FormicaryError } from '../../base/errors.js';
import { counted } from '../../base/phrases.js';
import type { Forgetting } from '../../trails/inputs.js';
import { type Define, examples } from '../command.js';
import { answerNo, oneLine, report } from '../output.js';
import { type CommonOptions, withCommonOptions, withTrails } from './session.js';

type Choices = Partial<Record<'taskId' | 'user' | 'capability', string>>;

export const define: Define = (command) => {
  examples(
    command,
    'formicary trails forget 3k9x0c1m2p7q',
    'formicary trails forget --user u-17',
    'formicary trails forget --capability old_tracker',
  );

  withCommonOptions(command)
    .argument('[task-id]', 'from "formicary trails log"')
    .option('--user <id>', 'all the tasks of this user')
    .option('--capability <id>', 'a tool: it is taken out of every task, pin and lesson')
    .action(async (taskId: string | undefined, options: CommonOptions & Choices) => {
      const what = choiceOf({ taskId, user: options.user, capability: options.capability });
      const { capability, scope } = options;

      const { isKnown, ...result } = await withTrails(async (trails) => {
        const isRegistered = (await trails.catalogue({ scope })).some(({ id }) => id === capability);
        const { tasks } = await trails.forget({ ...what, scope });
        return { tasks, isKnown: isRegistered || tasks > 0 };
      });

      report(options, result, ({ tasks }) => {
        if (capability === undefined)
          return isKnown ? `Forgot ${counted(tasks, 'task')}.` : 'There is no such task.';
        if (isKnown) return `Forgot ${oneLine(capability)}, which was in ${counted(tasks, 'task')}.`;
        return `There is no capability ${oneLine(capability)}. See "formicary trails report".`;
      });
      if (!isKnown) answerNo();
    });
};

function choiceOf(choices: Choices): Forgetting {
  const given = Object.entries(choices).filter(([, value]) => value !== undefined);
  if (given.length === 1) return Object.fromEntries(given) as Forgetting;

  throw new FormicaryError(
    'invalid_input',
    'Give one of a task id, --user and --capability.',
    'To erase all, use "formicary trails reset".',
  );
}
