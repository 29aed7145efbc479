import { addSubcommands, type Define } from '../command.js';

export const define: Define = (command, words) => addSubcommands(command, {}, words);
