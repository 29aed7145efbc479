import type { Subcommand } from '../command.js';

export const workCommands: Record<string, Subcommand> = {
  work: { summary: 'Take backlog items to checked and reviewed branches', load: () => import('./work.js') },
  status: { summary: 'List the items that work has touched', load: () => import('./status.js') },
  review: {
    summary: "Show an item's account, diff, checks, reviews and cost",
    load: () => import('./review.js'),
  },
  logs: { summary: "Show what an item's agents say and do", load: () => import('./logs.js') },
  reply: {
    summary: 'Answer a question, ask for changes, or guide a stuck item',
    load: () => import('./reply.js'),
  },
  merge: {
    summary: 'Check items on top of main, and merge those that are green',
    load: () => import('./merge.js'),
  },
  report: {
    summary: "Show what became of each agent's changes, and what they cost",
    load: () => import('./report.js'),
  },
};
