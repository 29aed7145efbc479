import type { Subcommand } from '../command.js';

export const workCommands: Record<string, Subcommand> = {};
