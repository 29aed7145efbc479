import type { Subcommand } from '../command.js';

export const hostCommands: Record<string, Subcommand> = {};
