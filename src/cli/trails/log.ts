import { minuteOf } from '../../base/time.js';
import type { LoggedTask } from '../../trails/control/history.js';
import { routeOf } from '../../trails/learning/field.js';
import { type Define, examples, numberIn } from '../command.js';
import { oneLine, paint, report } from '../output.js';
import { type CommonOptions, withCommonOptions, withTrails } from './session.js';
import { arrows } from './wording.js';

const BASES = { verdict: '', 'next-message': ' (from the next message)', guess: ' (a guess)' };

export const define: Define = (command) => {
  examples(command, 'formicary trails log --limit 5');

  withCommonOptions(command)
    .option('--limit <count>', 'how many tasks', numberIn(1), 20)
    .action(async (options: CommonOptions & { limit: number }) => {
      const tasks = await withTrails((trails) => trails.log({ scope: options.scope, limit: options.limit }));
      report(options, tasks, () => tasks.map(describe).join('\n\n') || 'No tasks yet.');
    });
};

function describe({ id, at, task, calls, outcome, basis, tokens, hint }: LoggedTask): string {
  const failed = new Set(calls.filter(({ ok }) => !ok).map(({ capability }) => capability));
  const facts = [
    minuteOf(at),
    outcome + (basis ? BASES[basis] : ''),
    ...(tokens === undefined ? [] : [`${tokens} tokens`]),
  ];
  const details = [
    task ?? '(no text is kept)',
    `route: ${arrows(routeOf(calls))}`,
    ...(failed.size ? [`failed: ${[...failed].join(', ')}`] : []),
    ...(hint?.route.length ? [`hint, ${hint.status}: ${arrows(hint.route)}`] : []),
  ];

  const heading = `${paint('bold', oneLine(id, 500))}  ${facts.join(', ')}`;
  return [heading, ...details.map((line) => `  ${oneLine(line)}`)].join('\n');
}
