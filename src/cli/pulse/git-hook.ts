import { resolve } from 'node:path';
import { Argument } from 'commander';
import { nameItemInCommit, renewClaimsAtWork } from '../../pulse/setup/git-hooks.js';
import { openWorkspace } from '../../pulse/workspace.js';
import { type Define, examples } from '../command.js';

export const define: Define = (command) => {
  examples(command, 'formicary pulse git-hook commit-msg "$@"')
    .addArgument(new Argument('<hook>', 'the hook that git runs').choices(['commit-msg', 'post-commit']))
    .argument('[arguments...]', 'what git passes to the hook')
    .action(async (hook: string, [messageFile]: string[]) => {
      const workspace = await openWorkspace({});

      if (hook === 'post-commit') await renewClaimsAtWork(workspace);
      else if (messageFile) await nameItemInCommit(workspace, resolve(messageFile));
    });
};
