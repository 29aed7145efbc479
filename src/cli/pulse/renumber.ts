import type { Move } from '../../pulse/work/renumber.js';
import type { Define } from '../command.js';
import { common, type Options, openFresh, show } from './session.js';
import { placed } from './wording.js';

export const define: Define = (command) => {
  common(command, 'renumber', 'renumber ADR-004 ADR-012')
    .argument('[id]', 'the id to move (default: every id that two items have)')
    .argument('[to]', 'its new id (default: the next free one)')
    .action(async (id: string | undefined, to: string | undefined, options: Options) => {
      const moves = await (await openFresh(options)).renumber(id, to);
      show(options, moves, () => moves.flatMap(describe).join('\n') || 'No ids collide.');
    });
};

function describe({ from, to, file, rewritten, unclear }: Move): string[] {
  return [
    `${from} is now ${to}${file ? `, in ${file}` : ''}.`,
    ...rewritten.map((place) => `  ${placed(place, 'rewritten')}`),
    ...unclear.map((place) => `  ${placed(place, 'left as it is, because it may mean either')}`),
  ];
}
