import { counted } from '../../base/phrases.js';
import type { Synced } from '../../pulse/work/sync.js';
import type { Define } from '../command.js';
import { note } from '../output.js';
import { common, type Options, open, show } from './session.js';

export const define: Define = (command) => {
  common(command, 'sync')
    .option('--no-commit', 'change the files, and leave the commit to you')
    .option('--here', 'sync even on a work branch')
    .action(async (options: Options & { commit: boolean; here?: boolean }) => {
      const synced = await (await open(options)).sync({ commit: options.commit, here: options.here });

      show(options, synced, describe);
      if (synced.unconfirmed)
        note(`Left out until the remote confirms: ${counted(synced.unconfirmed, 'change')}.`);
    });
};

function describe({ files, commit }: Synced): string {
  if (files.length === 0) return 'The files are up to date.';

  const summary = commit
    ? `Committed as ${commit.slice(0, 7)}. Bring it to main as you would any change.`
    : 'Not committed.';
  return [...files, '', summary].join('\n');
}
