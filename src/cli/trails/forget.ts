import { FormicaryError } from '../../base/errors.js';
import { counted } from '../../base/phrases.js';
import type { Forgetting } from '../../trails/inputs.js';
import { type Define, examples } from '../command.js';
import { answerNo, report } from '../output.js';
import { type CommonOptions, withCommonOptions, withTrails } from './session.js';

type Choices = Partial<Record<'taskId' | 'user' | 'capability', string>>;

export const define: Define = (command) => {
  examples(command, 'formicary trails forget 3k9x0c1m2p7q', 'formicary trails forget --user u-17');

  withCommonOptions(command)
    .argument('[task-id]', 'from "formicary trails log"')
    .option('--user <id>', 'all the tasks of this user')
    .option('--capability <id>', 'a tool, with all the tasks that called it')
    .action(async (taskId: string | undefined, options: CommonOptions & Choices) => {
      const what = choiceOf({ taskId, user: options.user, capability: options.capability });
      const result = await withTrails((trails) => trails.forget({ ...what, scope: options.scope }));

      report(options, result, ({ tasks }) =>
        tasks ? `Forgot ${counted(tasks, 'task')}.` : 'There is no such task.',
      );
      if (result.tasks === 0) answerNo();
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
