import { Option } from 'commander';
import { ITEM_TYPES } from '../../pulse/artifacts/ids.js';
import { statusToList } from '../../pulse/artifacts/statuses.js';
import type { Pulse } from '../../pulse/pulse.js';
import { type Listing, matching } from '../../pulse/work/item.js';
import type { Define } from '../command.js';
import { inert, print, report, table } from '../output.js';
import { common, type Options, openToList, pointAtImports } from './session.js';

interface ListFlags extends Options {
  type?: string;
  status?: string;
  csv?: boolean;
}

export const define: Define = (command) => {
  common(command, 'list --status "in progress"', 'list --dir ../other-project --type adr --json')
    .addOption(new Option('--type <type>', 'only this type').choices(ITEM_TYPES))
    .option('--status <status>', 'only this status', statusToList)
    .addOption(new Option('--csv', 'print CSV for a spreadsheet').conflicts('json'))
    .action(async (options: ListFlags) => {
      const pulse = await openToList(options);
      const listed = matching(await pulse.list(), options);

      if (options.csv) print(await asCsv(listed));
      else report(options, listed, () => describe(listed, pulse));
      if (listed.every(({ type }) => type === 'adr')) await pointAtImports(pulse);
    });
};

function describe(listed: Listing[], pulse: Pulse): string {
  if (listed.length === 0)
    return pulse.isSetUp() ? 'No items.' : 'No items. Start a backlog with formicary pulse init.';
  return table(
    ['ID', 'Type', 'Status', 'Title'],
    listed.map(({ id, type, status, title }) => [id, type, status, title]),
  );
}

async function asCsv(listed: Listing[]): Promise<string> {
  const { stringify } = await import('csv-stringify/sync');
  const columns = ['id', 'type', 'title', 'status', 'file', 'line'];
  return inert(stringify(listed, { header: true, columns, escape_formulas: true, eof: false }));
}
