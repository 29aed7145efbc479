import { Option } from 'commander';
import { ITEM_TYPES } from '../../pulse/artifacts/ids.js';
import { statusToList } from '../../pulse/artifacts/statuses.js';
import { matching } from '../../pulse/work/item.js';
import type { Found } from '../../pulse/work/search.js';
import type { Define } from '../command.js';
import { oneLine, report, table } from '../output.js';
import { common, type Options, openToList } from './session.js';

export const define: Define = (command) => {
  common(command, 'search reminder mail', 'search photo --type task --status ready')
    .argument('<words...>', 'all must be in the id, the title or the text')
    .addOption(new Option('--type <type>', 'only this type').choices([...ITEM_TYPES, 'idea']))
    .option('--status <status>', 'only this status', statusToList)
    .action(async (words: string[], options: Options & { type?: string; status?: string }) => {
      const found = await (await openToList(options)).search(words.join(' '));
      report(options, matching(found, options), describe);
    });
};

function describe(found: Found[]): string {
  if (found.length === 0) return 'Nothing holds all of these words.';

  const rows = found.flatMap(({ id, status, title, excerpt }) => [
    [id, status, title],
    ...(excerpt ? [['', '', `… ${oneLine(excerpt)}`]] : []),
  ]);
  return table(['ID', 'Status', 'Title'], rows);
}
