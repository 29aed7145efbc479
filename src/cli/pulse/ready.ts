import type { Define } from '../command.js';
import { report, table } from '../output.js';
import { common, type Options, openToList, pointAtImports } from './session.js';

export const define: Define = (command) => {
  common(command, 'ready').action(async (options: Options) => {
    const pulse = await openToList(options);
    const items = await pulse.ready();
    const rows = items.map(({ id, priority = '', outcome = '', title }) => [id, priority, outcome, title]);

    report(options, items, () =>
      rows.length ? table(['ID', 'Priority', 'Outcome', 'Title'], rows) : 'Nothing is ready.',
    );
    if (items.length === 0) await pointAtImports(pulse);
  });
};
