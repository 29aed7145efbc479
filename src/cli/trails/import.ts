import { createReadStream, existsSync, readFileSync, statSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { FormicaryError } from '../../base/errors.js';
import { counted } from '../../base/phrases.js';
import { type Imported, isTrailsExport } from '../../trails/control/sharing.js';
import { type Define, examples } from '../command.js';
import { report } from '../output.js';
import { type CommonOptions, withCommonOptions, withTrails } from './session.js';

const HEAD_BYTES = 65_536;
const MAX_BYTES = 256_000_000;

export const define: Define = (command) => {
  examples(
    command,
    'formicary trails import team.trails.jsonl',
    'formicary trails import ~/.claude/projects',
  );

  withCommonOptions(command)
    .argument('<path>', 'a trails export, a transcript, or a folder of transcripts')
    .action(async (path: string, options: CommonOptions) => {
      if (!existsSync(path))
        throw new FormicaryError('file_missing', `${path} does not exist.`, 'Check the path.');
      if (await isExportFile(path)) return importExport(path, options);

      if (options.scope !== undefined) {
        throw new FormicaryError(
          'invalid_input',
          `${path} is not a trails export.`,
          'Transcripts take no --scope.',
        );
      }
      const { importTranscripts } = await import('../hosts/import-transcripts.js');
      return importTranscripts(path, options);
    });
};

async function isExportFile(path: string): Promise<boolean> {
  return statSync(path).isFile() && isTrailsExport(await text(createReadStream(path, { end: HEAD_BYTES })));
}

async function importExport(source: string, options: CommonOptions): Promise<void> {
  if (statSync(source).size > MAX_BYTES) {
    throw new FormicaryError(
      'too_large',
      `${source} is over 256 MB.`,
      'Split it, and start each part with its first line.',
    );
  }

  const content = readFileSync(source, 'utf8');
  const imported = await withTrails((trails) => trails.import(content, { source, scope: options.scope }), {
    creates: true,
  });
  report(options, imported, describe);
}

function describe({ runs, known, capabilities, pins }: Imported): string {
  const added = `Added ${counted(runs, 'task')}, ${counted(capabilities, 'capability')} and ${counted(pins, 'pin')}.`;
  return known ? `${added} Already here: ${counted(known, 'task')}.` : added;
}
