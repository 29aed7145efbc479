import { writeFileSync } from 'node:fs';
import { type Define, examples } from '../command.js';
import { inert, note } from '../output.js';
import { withTrails } from './session.js';

export const define: Define = (command) => {
  examples(command, 'formicary trails export team.trails.jsonl')
    .argument('[file]', 'standard output by default; either way it is JSON Lines')
    .option('--with-text', 'include the redacted text of each task')
    .option('--scope <name>', "a tenant's trails")
    .action(async (file: string | undefined, options: { withText?: boolean; scope?: string }) => {
      const text = await withTrails((trails) => trails.export(options));

      if (file === undefined) {
        process.stdout.write(text);
      } else {
        writeFileSync(file, text);
        note(inert(`Wrote ${file}. Read it before you share it.`));
      }
    });
};
