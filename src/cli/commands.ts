import type { Groups } from './command.js';

/** The commands as `--help` lists them, the daily ones first. */
export const commands: Groups = {
  'From a task to a merged change': {
    init: {
      summary: 'Write formicary.yaml, with the agents it finds',
      load: () => import('./init/init.js'),
    },
    work: { summary: 'Take items to checked and reviewed branches', load: () => import('./work/work.js') },
    status: { summary: 'List the items, and what each needs of you', load: () => import('./work/status.js') },
    review: {
      summary: "Show an item's diff, checks, reviews and cost",
      load: () => import('./work/review.js'),
    },
    reply: { summary: 'Answer a question, or ask for changes', load: () => import('./work/reply.js') },
    merge: { summary: 'Test items on top of main, and merge them', load: () => import('./work/merge.js') },
    logs: { summary: "Show what an item's agents say and do", load: () => import('./work/logs.js') },
    serve: { summary: 'Do all this in a browser, or over HTTP', load: () => import('./server/serve.js') },
  },

  'The backlog and the agents': {
    pulse: { summary: 'Write, import, search and claim items', load: () => import('./pulse/index.js') },
    agents: { summary: 'List the agents and their reputations', load: () => import('./council/agents.js') },
    report: {
      summary: "Show what became of each agent's changes, and their cost",
      load: () => import('./work/report.js'),
    },
  },

  'Decide on an item or a task': {
    escalations: { summary: 'List what waits for a person', load: () => import('./council/escalations.js') },
    approve: { summary: 'Let it go on past an objection', load: () => import('./council/approve.js') },
    reassign: { summary: 'Give it to an agent that you name', load: () => import('./council/reassign.js') },
    reject: { summary: 'Drop it as bad work', load: () => import('./council/reject.js') },
    cancel: { summary: 'Stop it, with no verdict on the work', load: () => import('./council/cancel.js') },
    outcome: { summary: 'Report how a result really turned out', load: () => import('./council/outcome.js') },
  },

  'Tasks outside the backlog': {
    run: { summary: 'Have the agents do and check one task', load: () => import('./council/run.js') },
    ask: { summary: 'Have the agents argue and vote on a question', load: () => import('./council/ask.js') },
    tasks: { summary: 'List the stored tasks', load: () => import('./council/tasks.js') },
    resume: {
      summary: 'Finish the tasks that a crash interrupted',
      load: () => import('./council/resume.js'),
    },
  },

  'See how a task was decided': {
    trace: {
      summary: 'Show its bids, votes, attempts and reviews',
      load: () => import('./council/trace.js'),
    },
    replay: { summary: 'Decide it again under other rules', load: () => import('./council/replay.js') },
    export: { summary: 'Print its signed evidence', load: () => import('./council/export.js') },
    verify: { summary: 'Check evidence against its signature', load: () => import('./council/verify.js') },
  },

  'Hints and lessons for agents': {
    trails: { summary: 'See and steer what trails have learned', load: () => import('./trails/index.js') },
    connect: { summary: "Add Formicary's hooks to a coding host", load: () => import('./hosts/connect.js') },
    disconnect: { summary: 'Remove those hooks', load: () => import('./hosts/disconnect.js') },
    discover: {
      summary: 'Tell trails of your skills and MCP servers',
      load: () => import('./hosts/discover.js'),
    },
    mcp: { summary: 'Put trails in front of MCP servers', load: () => import('./mcp/index.js') },
    hook: { summary: "Take one event from a coding host's hook", load: () => import('./hosts/hook.js') },
  },

  'Set-up and upkeep': {
    doctor: {
      summary: 'Check the confinement, the stores and the hooks',
      load: () => import('./hosts/doctor/index.js'),
    },
    backup: { summary: 'Copy the stores and the signing key', load: () => import('./upkeep/backup.js') },
    prune: {
      summary: 'Remove old transcripts, attempts and records',
      load: () => import('./upkeep/prune.js'),
    },
    token: { summary: "Make, list and revoke the server's tokens", load: () => import('./server/token.js') },
    cluster: { summary: 'Check or recover a cluster', load: () => import('./cluster/cluster.js') },
    migrate: {
      summary: "Move this project's records into a cluster",
      load: () => import('./cluster/migrate.js'),
    },
    completion: {
      summary: 'Print the completion script of a shell',
      load: () => import('./completion/completion.js'),
    },
  },
};
