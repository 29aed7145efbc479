import { Option } from 'commander';
import { withRecords } from '../../app/stores.js';
import { FormicaryError } from '../../base/errors.js';
import { type ExportFormat, exportFormats } from '../../council/evidence/formats.js';
import { type Define, examples } from '../command.js';
import { configOption, type ProjectOptions, projectFor } from './project.js';
import { projectKey } from './trusted-key.js';

interface Options extends ProjectOptions {
  format: ExportFormat;
  publicKey?: boolean;
}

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
    .addOption(configOption())
    .action(async (id: string | undefined, options: Options) => {
      process.stdout.write(await textFor(id, options));
    });
};

function textFor(id: string | undefined, options: Options): Promise<string> {
  const project = projectFor(options);
  if (options.publicKey) return projectKey(project);
  if (id) return withRecords(project, (records) => records.export(id, options.format));

  throw new FormicaryError('invalid_input', 'No task was named.', 'Give its id, or --public-key.');
}
