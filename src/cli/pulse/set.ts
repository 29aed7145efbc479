import { FormicaryError } from '../../base/errors.js';
import type { Changed } from '../../pulse/work/set.js';
import type { Define } from '../command.js';
import { common, type Options, openFresh, show } from './session.js';

export const define: Define = (command) => {
  common(command, 'set FEATURE-001-002 status blocked', 'set ADR-003 status=accepted')
    .argument('<id>', 'an item')
    .argument(
      '<field>',
      "status, title, priority, outcome, epic, depends-on, files, or a key of the item's file",
    )
    .argument('[value]', 'the new value; "" clears a field')
    .action(async (id: string, field: string, value: string | undefined, options: Options) => {
      const [name, wanted] = value === undefined ? fieldAndValue(field) : [field, value];
      show(options, await (await openFresh(options)).set(id, name, wanted), describe);
    });
};

function fieldAndValue(pair: string): [string, string] {
  const at = pair.indexOf('=');
  if (at > 0) return [pair.slice(0, at), pair.slice(at + 1)];
  throw new FormicaryError(
    'invalid_input',
    `No value is given for ${pair}.`,
    'Give a field and a value, as in: status done.',
  );
}

function describe({ id, field, value, file }: Changed): string {
  return `${id}: ${field} is ${value ? `"${value}"` : 'cleared'}${file ? `, in ${file}` : ''}.`;
}
