import type { Define } from '../command.js';
import { report, table } from '../output.js';
import { common, type Options, openFresh } from './session.js';

export const define: Define = (command) => {
  common(command, 'outcomes').action(async (options: Options) => {
    const outcomes = await (await openFresh(options)).outcomes();
    const rows = outcomes.map(({ id = '', isCurrent, done, items, text }) => [
      id,
      isCurrent ? 'yes' : 'no',
      `${done} of ${items.length}`,
      text,
    ]);

    report(options, outcomes, () =>
      rows.length
        ? table(['ID', 'Current', 'Done', 'Outcome'], rows)
        : 'No outcomes. List them in _devprocess/context/roadmap.md.',
    );
  });
};
