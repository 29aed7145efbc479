import type { Command } from 'commander';
import type { Explanation } from '../../trails/control/explain.js';
import { type CommonOptions, noteOpenTasks, withCommonOptions, withTrails } from './session.js';

export interface QuestionOptions extends CommonOptions {
  after?: string[];
}

export function takingQuestion(command: Command): Command {
  return withCommonOptions(command)
    .argument('<task...>', 'the task, in words')
    .option('--after <ids>', 'the calls made so far, with commas between', (ids) =>
      ids.split(',').map((id) => id.trim()),
    );
}

export function explanationOf(
  words: readonly string[],
  { scope, after }: QuestionOptions,
): Promise<Explanation> {
  return withTrails(async (trails) => {
    const explanation = await trails.explain({ task: words.join(' '), soFar: after, scope });
    if (explanation.similar.length === 0) await noteOpenTasks(trails, scope);
    return explanation;
  });
}
