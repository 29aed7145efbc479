import type { Define } from '../command.js';
import { report, table } from '../output.js';
import { common, type Options, open } from './session.js';

export const define: Define = (command) => {
  common(command, 'hats').action(async (options: Options) => {
    const hats = (await open(options)).hats();
    const rows = hats.map(({ hat, wearer, until, next }) => [hat, wearer, until, next]);

    report(options, hats, () =>
      rows.length
        ? table(['Hat', 'Worn by', 'Until', 'Then'], rows)
        : 'Name the team in formicary.yaml, as pulse.team.',
    );
  });
};
