import { Argument } from 'commander';
import type { Created, NewItem } from '../../pulse/work/create.js';
import type { Define } from '../command.js';
import { common, type Options, open, planningOptions, show } from './session.js';
import { assessmentLines } from './wording.js';

export const define: Define = (command) => {
  planningOptions(
    common(
      command,
      'new feature "Photo of the meter" --epic EPIC-001 --priority P1',
      'new adr "Keep photos in object storage"',
    ),
  )
    .addArgument(new Argument('<type>').choices(['epic', 'feature', 'adr', 'bug', 'task']))
    .argument('<title>')
    .option('--note <text>', 'for a bug: what happens, and how to make it happen')
    .action(async (type: NewItem['type'], title: string, options: Options & Partial<NewItem>) => {
      const { priority, outcome, epic, dependsOn, files, note } = options;
      const pulse = await open(options);

      show(
        options,
        await pulse.create({ type, title, priority, outcome, epic, dependsOn, files, note }),
        describe,
      );
    });
};

function describe(created: Created): string {
  if (created.kind === 'created') return [created.id, created.file].filter(Boolean).join('  ');
  return [
    `${created.id} is posted as an idea, because only a person adds work.`,
    ...assessmentLines(created),
  ].join('\n');
}
