import { resolve } from 'node:path';
import { Argument } from 'commander';
import { nameItemInCommit, renewClaimsAtWork } from '../../pulse/setup/git-hooks.js';
import { openWorkspace } from '../../pulse/workspace.js';
import { type Define, examples } from '../command.js';

export const define: Define = (command) => {
  examples(command, 'formicary pulse git-hook prepare-commit-msg "$@"')
    .addArgument(new Argument('<hook>').choices(['prepare-commit-msg', 'post-commit']))
    .argument('[arguments...]', 'what git passes to the hook')
    .action(async (hook: string, [messageFile, source]: string[]) => {
      const workspace = await openWorkspace({});
      if (hook === 'post-commit') return renewClaimsAtWork(workspace);

      // A merge, a squash or a replayed commit holds other work than the claim's.
      const isNewWork = source === undefined || source === 'message' || source === 'template';
      if (messageFile && isNewWork) await nameItemInCommit(workspace, resolve(messageFile));
    });
};
