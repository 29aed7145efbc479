import type { Subcommand } from '../command.js';

export const clusterCommands: Record<string, Subcommand> = {};
