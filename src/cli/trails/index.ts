import { addSubcommands, type Define, examples, type Groups } from '../command.js';

const subcommands: Groups = {
  'See what is learned': {
    hint: { summary: 'Print the hint for a task', load: () => import('./hint.js') },
    explain: { summary: 'Show why a task gets its hint, or none', load: () => import('./explain.js') },
    show: { summary: 'List the strongest trails, and the pins', load: () => import('./show.js') },
    lessons: {
      summary: 'List the commands that keep failing here, and what works instead',
      load: () => import('../hosts/lessons.js'),
    },
    log: { summary: 'List the latest tasks', load: () => import('./log.js') },
    report: { summary: 'Show what works here, and whether hints pay', load: () => import('./report.js') },
  },

  Steer: {
    good: { summary: 'Accept a task', load: () => import('./verdict.js') },
    bad: { summary: 'Reject a task', load: () => import('./verdict.js') },
    pin: { summary: 'Set the advice for a kind of task', load: () => import('./pin.js') },
    unpin: { summary: 'Remove a pin', load: () => import('./unpin.js') },
    pause: { summary: 'Stop hints and learning', load: () => import('./pause.js') },
    resume: { summary: 'Start hints and learning again', load: () => import('./pause.js') },
  },

  Measure: {
    eval: {
      summary: 'Measure trails on a workload, or on your own runs',
      load: () => import('../study/eval.js'),
    },
    pretrain: {
      summary: 'Try tasks many times, and pin the routes that win',
      load: () => import('../study/pretrain.js'),
    },
  },

  'Share and erase': {
    export: { summary: 'Write trails as text that a team can commit', load: () => import('./export.js') },
    import: {
      summary: "Learn from an export, or from a coding host's transcripts",
      load: () => import('./import.js'),
    },
    forget: { summary: "Erase a task, a user's tasks, or a tool", load: () => import('./forget.js') },
    reset: { summary: 'Erase all tasks and pins', load: () => import('./reset.js') },
  },
};

export const define: Define = (command, words) => {
  examples(command, 'formicary trails explain "fix the failing login test"');
  return addSubcommands(command, subcommands, words);
};
