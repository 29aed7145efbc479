import type { Item } from '../../pulse/work/item.js';
import type { Define } from '../command.js';
import { common, type Options, openFresh, show } from './session.js';
import { section } from './wording.js';

export const define: Define = (command) => {
  common(command, 'notes').action(async (options: Options) => {
    show(options, await (await openFresh(options)).notes(), ({ items }) => describe(items));
  });
};

function describe(items: Item[]): string {
  const isFix = ({ type }: Item) => type === 'bug' || type === 'fix';
  const points = (some: Item[]) => some.map(({ id, title }) => `${title} (${id})`);

  const sections = [
    ...section('New', points(items.filter((item) => !isFix(item)))),
    ...section('Fixed', points(items.filter(isFix))),
  ];
  return sections.join('\n\n') || 'Nothing was finished since the last release.';
}
