import type { Subcommand } from '../command.js';

export const workCommands: Record<string, Subcommand> = {
  work: { summary: 'Take ready backlog items to reviewed branches', load: () => import('./work.js') },
};
