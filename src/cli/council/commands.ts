import type { Subcommand } from '../command.js';

export const councilCommands: Record<string, Subcommand> = {
  init: { summary: 'Write a formicary.yaml to start from', load: () => import('./init.js') },
  run: { summary: 'Have the council allocate, do and check a task', load: () => import('./run.js') },
  ask: { summary: 'Have the agents argue and vote on a question', load: () => import('./ask.js') },
  resume: { summary: 'Finish the tasks that a crash interrupted', load: () => import('./resume.js') },
  cancel: { summary: 'Stop a task and abort its agents', load: () => import('./cancel.js') },
  tasks: { summary: 'List the stored tasks', load: () => import('./tasks.js') },
  trace: { summary: 'Show how a task was decided', load: () => import('./trace.js') },
  agents: { summary: 'List the agents and their reputations', load: () => import('./agents.js') },
  escalations: { summary: 'List what waits for a person', load: () => import('./escalations.js') },
  approve: { summary: 'Let an escalated task go on', load: () => import('./approve.js') },
  reject: { summary: 'End an escalated task as failed', load: () => import('./reject.js') },
  reassign: { summary: 'Give an escalated subtask to an agent', load: () => import('./reassign.js') },
  outcome: { summary: 'Report how a result really turned out', load: () => import('./outcome.js') },
  replay: { summary: 'Decide a stored task again under other rules', load: () => import('./replay.js') },
  export: { summary: "Print a task's signed evidence", load: () => import('./export.js') },
  verify: { summary: 'Check evidence against its signature', load: () => import('./verify.js') },
};
