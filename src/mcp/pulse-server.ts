import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';
import manifest from '../../package.json' with { type: 'json' };
import { FormicaryError } from '../base/errors.js';
import { openPulse } from '../pulse/pulse.js';
import { rootAbove } from '../pulse/workspace.js';
import { Git } from '../system/git.js';
import { locateProject } from '../system/locate.js';
import { TOOLS, type Tool } from './pulse-tools.js';

interface ServerOptions {
  root: string;
  as?: string;
  offline?: boolean;
}

const INSTRUCTIONS =
  'Work only on a backlog item that you have claimed: ready, claim, context, then done. Propose anything else with idea. Only a person accepts ideas and signs gates.';

const dir = z
  .string()
  .optional()
  .describe('The absolute path of the folder that you work in. Needed where there are several worktrees.');

/** The operations that an agent may perform. Each call opens the caller's tree, so settings and files are fresh. */
export function pulseServer({ root, as, offline }: ServerOptions): McpServer {
  const server = new McpServer(
    { name: 'formicary-pulse', version: manifest.version },
    { instructions: INSTRUCTIONS },
  );

  for (const [name, tool] of Object.entries(TOOLS)) {
    const config = {
      description: tool.description,
      inputSchema: z.strictObject({ ...tool.input, dir }),
      annotations: { readOnlyHint: tool.effect === 'reads' },
    };

    server.registerTool(name, config, async (input, { mcpReq }) => {
      const pulse = await openPulse({
        dir: await callersTree(root, input.dir, tool),
        as,
        offline,
        agent: true,
      });
      if (pulse.mayHaveItems()) await pulse.refresh();

      const result = await tool.run(pulse, input, mcpReq.signal);
      return {
        content: [{ type: 'text', text: typeof result === 'string' ? result : JSON.stringify(result) }],
      };
    });
  }
  return server;
}

/** A host may start one server and then move to another worktree, so where it matters the tree is never guessed. */
async function callersTree(root: string, wanted: string | undefined, { effect }: Tool): Promise<string> {
  if (wanted === undefined) {
    const worktrees = effect === 'acts in a checkout' ? await new Git(root).lines('worktree', 'list') : [];
    if (worktrees.length < 2) return root;
    throw new FormicaryError(
      'invalid_input',
      'This repository has several worktrees.',
      'Give the one that you work in as dir.',
    );
  }

  const projectOf = (folder: string) => locateProject(realpathSync(folder), {}).dataDir;
  const tree = isAbsolute(wanted) && existsSync(wanted) ? rootAbove(wanted) : undefined;
  if (tree && projectOf(tree) === projectOf(root)) return tree;
  throw new FormicaryError(
    'invalid_input',
    `${wanted} is not a folder of this project.`,
    `Give an absolute path in ${root} or one of its worktrees.`,
  );
}
