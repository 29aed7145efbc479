import { addSubcommands, type Define, examples } from '../command.js';

export const define: Define = (command, words) => {
  examples(command, 'formicary mcp gateway --config servers.json');
  return addSubcommands(command, {}, words);
};
