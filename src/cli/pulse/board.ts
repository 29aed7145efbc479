import { isFinal, rankOf } from '../../pulse/artifacts/statuses.js';
import type { Item } from '../../pulse/work/item.js';
import { describeHalt } from '../../pulse/work/reports.js';
import type { Define } from '../command.js';
import { inert, report, table } from '../output.js';
import { common, type Options, openToList, pointAtImports } from './session.js';
import { section } from './wording.js';

export const define: Define = (command) => {
  common(command, 'board').action(async (options: Options) => {
    const pulse = await openToList(options);
    const items = await pulse.items();
    const unfinished = items
      .filter(({ type, status }) => type !== 'adr' && !isFinal(status))
      .sort((a, b) => a.status.localeCompare(b.status) || rankOf(a.priority) - rankOf(b.priority));

    report(options, unfinished, describe);
    if (unfinished.length === 0) await pointAtImports(pulse);
  });
};

function describe(items: Item[]): string {
  if (items.length === 0) return 'No work is open.';

  const rows = items.map(({ id, status, priority = '', claim, waitingFor, title }) => {
    const holder = claim ? claim.by + (claim.confirmed ? '' : ' (unconfirmed)') : '';
    return [id, status, priority, holder, waitingFor.join(', '), title];
  });
  const halts = items.flatMap(({ id, halt }) => (halt ? [inert(`${id}: ${describeHalt(halt)}`)] : []));

  return [
    table(['ID', 'Status', 'Priority', 'Held by', 'Waits for', 'Title'], rows),
    ...section('Halted', halts),
  ].join('\n\n');
}
