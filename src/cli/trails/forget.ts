import { FormicaryError } from '../../base/errors.js';
import { counted } from '../../base/phrases.js';
import { type Define, examples } from '../command.js';
import { answerNo, report } from '../output.js';
import { type CommonOptions, withCommonOptions, withTrails } from './session.js';

export const define: Define = (command) => {
  examples(command, 'formicary trails forget 3k9x0c1m2p7q', 'formicary trails forget --user u-17');

  withCommonOptions(command)
    .argument('[task-id]', 'from "formicary trails log"')
    .option('--user <id>', 'all the tasks of this user')
    .action(async (taskId: string | undefined, options: CommonOptions & { user?: string }) => {
      const what = choiceOf(taskId, options.user);
      const result = await withTrails((trails) => trails.forget({ ...what, scope: options.scope }));

      report(options, result, ({ tasks }) =>
        tasks ? `Forgot ${counted(tasks, 'task')}.` : 'There is no such task.',
      );
      if (result.tasks === 0) answerNo();
    });
};

function choiceOf(
  taskId: string | undefined,
  user: string | undefined,
): { taskId: string } | { user: string } {
  if (taskId !== undefined && user === undefined) return { taskId };
  if (user !== undefined && taskId === undefined) return { user };

  throw new FormicaryError(
    'invalid_input',
    'Give either a task id or --user.',
    'To erase all, use "formicary trails reset".',
  );
}
