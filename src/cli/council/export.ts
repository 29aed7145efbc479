import { Option } from 'commander';
import { FormicaryError } from '../../base/errors.js';
import { type ExportFormat, exportFormats } from '../../council/evidence/formats.js';
import { withRecords } from '../../loop/stores.js';
import { locateProject } from '../../project/locate.js';
import { type Define, examples } from '../command.js';
import { projectKey } from './trusted-key.js';

export const define: Define = (command) => {
  examples(
    command,
    'formicary export t-4f09c2a1b7 > evidence.json',
    'formicary export --public-key > council.pem',
  )
    .argument('[id]', 'the task')
    .addOption(
      new Option('--format <format>', 'otel is a trace in OTLP JSON').choices(exportFormats).default('json'),
    )
    .addOption(new Option('--json', 'the same as --format json').conflicts('format'))
    .option('--public-key', 'print the key that verifies every export, in place of evidence')
    .action(
      async (
        id: string | undefined,
        { format, publicKey }: { format: ExportFormat; publicKey?: boolean },
      ) => {
        if (publicKey) return void process.stdout.write(await projectKey());
        if (!id)
          throw new FormicaryError('invalid_input', 'No task was named.', 'Give its id, or --public-key.');

        process.stdout.write(await withRecords(locateProject(), (records) => records.export(id, format)));
      },
    );
};
