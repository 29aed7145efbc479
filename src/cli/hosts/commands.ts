import type { Subcommand } from '../command.js';

export const hostCommands: Record<string, Subcommand> = {
  connect: { summary: "Add Formicary's hooks to a coding host", load: () => import('./connect.js') },
  disconnect: {
    summary: "Remove Formicary's hooks from a coding host",
    load: () => import('./disconnect.js'),
  },
  discover: { summary: 'Tell trails of your skills and MCP servers', load: () => import('./discover.js') },
  doctor: {
    summary: 'Check the hooks, the store and the sandbox, and say how to mend them',
    load: () => import('./doctor/index.js'),
  },
  hook: { summary: "Take one event from a coding host's hook", load: () => import('./hook.js') },
  mcp: { summary: 'Put trails in front of MCP servers', load: () => import('../mcp/index.js') },
};
