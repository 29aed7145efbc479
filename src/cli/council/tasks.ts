import { Option } from 'commander';
import { withRecords } from '../../app/stores.js';
import { statuses } from '../../council/records.js';
import type { ListQuery, Summary } from '../../council/store.js';
import { type Define, examples, jsonOption, wholeNumberIn } from '../command.js';
import { oneLine, report, table } from '../output.js';
import { configOption, type ProjectOptions, projectFor } from './project.js';

export const define: Define = (command) => {
  examples(command, 'formicary tasks --status escalated')
    .addOption(new Option('--status <status>', 'only these').choices(statuses))
    .option('--limit <count>', 'how many, newest first', wholeNumberIn(1), 20)
    .addOption(configOption())
    .addOption(jsonOption())
    .action(async ({ status, limit, ...options }: ListQuery & ProjectOptions) => {
      const tasks = await withRecords(projectFor(options), (records) => records.list({ status, limit }));
      report(options, tasks, describe);
    });
};

function describe(tasks: Summary[]): string {
  if (tasks.length === 0) return 'There is no such task yet.';

  const rows = tasks.map(({ id, status, openedAt, title }) => {
    return [id, status, new Date(openedAt).toISOString().slice(0, 16).replace('T', ' '), oneLine(title, 60)];
  });
  return table(['id', 'status', 'opened (UTC)', 'task'], rows);
}
