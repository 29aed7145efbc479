import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { pulseServer } from '../../mcp/pulse-server.js';
import { openPulse } from '../../pulse/pulse.js';
import { type Define, examples } from '../command.js';
import { inert, note } from '../output.js';
import type { Options } from './session.js';

export const define: Define = (command) => {
  examples(command, 'formicary pulse mcp --as ana')
    .option('--dir <folder>', 'the tree to serve, with its worktrees (default: the nearest one)')
    .option('--as <name>', "whose agent it is (default: FORMICARY_AS, then git's user.name)")
    .option('--offline', 'leave the remote alone')
    .action(async ({ as, offline, dir = command.parent?.opts().dir }: Options) => {
      const { root } = await openPulse({ dir, as });
      serveStdio(() => pulseServer({ root, as, offline }), {
        onerror: ({ message }) => note(inert(message)),
      });
    });
};
