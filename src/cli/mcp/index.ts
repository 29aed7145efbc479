import { addSubcommands, type Define, examples } from '../command.js';

const subcommands = {
  gateway: {
    summary: "Serve the MCP servers of a host's settings as one, and learn from their calls",
    load: () => import('./gateway.js'),
  },
};

export const define: Define = (command, words) => {
  examples(command, 'formicary mcp gateway --config servers.json');
  return addSubcommands(command, { Commands: subcommands }, words);
};
