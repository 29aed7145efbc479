import { backUp } from '../../app/upkeep/backup.js';
import { megabytes } from '../../base/phrases.js';
import { locateProject } from '../../system/locate.js';
import { type Define, examples, jsonOption } from '../command.js';
import { inert, note, report } from '../output.js';

const RESTORING =
  '\nTo restore, stop every Formicary process, move .formicary aside, copy the folder to its place, and run formicary verify.';

export const define: Define = (command) => {
  command
    .argument('<folder>', 'a new folder for the stores and the signing key')
    .addOption(jsonOption())
    .addHelpText('after', RESTORING)
    .action(async (target: string, options: { json?: boolean }) => {
      const backup = await backUp(locateProject(), target);

      report(options, backup, ({ folder, files, bytes }) =>
        inert(`Copied ${files.join(', ')} to ${folder} (${megabytes(bytes)}).`),
      );
      if (backup.files.includes('council.db.key'))
        note('It holds the signing key, so keep it where neither agents nor other people can read it.');
    });

  examples(command, 'formicary backup /mnt/backups/shop-monday');
};
