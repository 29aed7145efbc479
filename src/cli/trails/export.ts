import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { FormicaryError } from '../../base/errors.js';
import { counted } from '../../base/phrases.js';
import { isTrailsExport, runIdsIn } from '../../trails/control/sharing.js';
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
        checkNothingIsLost(file, text);
        writeFileSync(file, text);
        note(inert(`Wrote ${file}. Read it before you share it.`));
      }
    });
};

/** The file may hold a teammate's tasks, or be another file altogether. */
function checkNothingIsLost(file: string, text: string): void {
  if (!existsSync(file) || statSync(file).size === 0) return;

  const before = readFileSync(file, 'utf8');
  if (!isTrailsExport(before)) {
    throw new FormicaryError(
      'file_exists',
      `${file} exists, and is not a trails export.`,
      'Give another name.',
    );
  }

  const kept = new Set(runIdsIn(text, file));
  const lost = runIdsIn(before, file).filter((id) => !kept.has(id));
  if (lost.length > 0) {
    const cause = `${file} holds ${counted(lost.length, 'task')} that these trails lack.`;
    throw new FormicaryError(
      'file_exists',
      cause,
      'Import it first to keep them, or remove it to drop them.',
    );
  }
}
