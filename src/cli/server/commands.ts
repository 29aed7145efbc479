import type { Subcommand } from '../command.js';

export const serverCommands: Record<string, Subcommand> = {
  serve: { summary: 'Run the loop as a service, with its web page', load: () => import('./serve.js') },
  token: { summary: "Make, list and revoke the server's tokens", load: () => import('./token.js') },
};
