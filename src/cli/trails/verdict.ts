import { type Define, examples } from '../command.js';
import { answerNo, oneLine, report } from '../output.js';
import { type CommonOptions, withCommonOptions, withTrails } from './session.js';

/** Serves both `good` and `bad`. */
export const define: Define = (command) => {
  const outcome = command.name() === 'good' ? 'accepted' : 'abandoned';
  examples(command, `formicary trails ${command.name()}`);

  withCommonOptions(command)
    .argument('[task-id]', 'from "formicary trails log"; the latest task by default')
    .action(async (taskId: string | undefined, options: CommonOptions) => {
      const result = await withTrails((trails) => trails.verdict({ taskId, outcome, scope: options.scope }));

      report(options, result, () => {
        if (result.kind === 'recorded') return `Task ${oneLine(result.taskId)} counts as ${outcome}.`;
        return taskId
          ? `There is no task ${oneLine(taskId)}. See "formicary trails log".`
          : 'There is no task yet.';
      });
      if (result.kind !== 'recorded') answerNo();
    });
};
