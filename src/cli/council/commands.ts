import type { Subcommand } from '../command.js';

export const councilCommands: Record<string, Subcommand> = {};
