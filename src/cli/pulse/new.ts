import { statSync } from 'node:fs';
import { text as textOf } from 'node:stream/consumers';
import { Argument, Option } from 'commander';
import { FormicaryError } from '../../base/errors.js';
import { readText } from '../../pulse/artifacts/files.js';
import { type Created, type NewItem, taskOf } from '../../pulse/work/create.js';
import type { Define } from '../command.js';
import { common, type Options, open, planningOptions, show } from './session.js';
import { assessmentLines } from './wording.js';

interface NewFlags extends Options, Partial<NewItem> {
  criterion?: string[];
  descriptionFile?: string;
}

export const define: Define = (command) => {
  planningOptions(
    common(
      command,
      'new task "Round the readings" --criterion "A reading shows two decimal places"',
      'new task --description-file notes/export.md',
      'new feature "Photo of the meter" --epic EPIC-001 --priority P1',
      'new adr "Keep photos in object storage"',
    ),
  )
    .addArgument(new Argument('<type>', 'what to add').choices(['task', 'epic', 'feature', 'adr', 'bug']))
    .argument('[title]', "default: the description's first line")
    .option('--description <text>', 'what is to be done, in Markdown; - reads standard input')
    .addOption(new Option('--description-file <file>', 'the same, from a file').conflicts('description'))
    .option(
      '--criterion <text>',
      'an acceptance criterion; may be repeated',
      (text, earlier: string[] = []) => [...earlier, text],
    )
    .option('--note <text>', 'for a bug: what happens, and how to make it happen')
    .action(async (type: NewItem['type'], title: string | undefined, options: NewFlags) => {
      const { priority, outcome, epic, dependsOn, files, note, criterion: criteria } = options;
      const description = await descriptionIn(options);
      if (title === undefined && description === undefined)
        throw new FormicaryError('invalid_input', 'The item has no title.', 'Give one, or a description.');

      const words = title === undefined ? taskOf(description ?? '') : { title, description };
      const item = { ...words, type, criteria, priority, outcome, epic, dependsOn, files, note };
      show(options, await (await open(options)).create(item), describe);
    });
};

async function descriptionIn({ description, descriptionFile: file }: NewFlags): Promise<string | undefined> {
  if (description === '-' || file === '-') return textOf(process.stdin);
  if (file === undefined) return description;

  if (statSync(file, { throwIfNoEntry: false })?.isDirectory() === false) return readText(file);
  throw new FormicaryError('file_missing', `${file} is not a file.`, 'Check the path.', { file });
}

function describe(created: Created): string {
  if (created.kind === 'created') return [created.id, created.file].filter(Boolean).join('  ');
  return [
    `${created.id} is posted as an idea, because only a person adds work.`,
    ...assessmentLines(created),
  ].join('\n');
}
