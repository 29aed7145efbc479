import type { Subcommand } from '../command.js';

export const serverCommands: Record<string, Subcommand> = {};
