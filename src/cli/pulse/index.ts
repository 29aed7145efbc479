import { addSubcommands, type Define, examples, type Groups } from '../command.js';

const subcommands: Groups = {
  Items: {
    new: {
      summary: 'Add a task, an epic, a feature, a bug or a decision record',
      load: () => import('./new.js'),
    },
    import: {
      summary: 'Bring in GitHub issues, Backlog.md, Spec Kit or Beads',
      load: () => import('./import.js'),
    },
    plan: {
      summary: 'Have an agent propose items from a requirements document',
      load: () => import('./plan.js'),
    },
    list: { summary: 'List the backlog and the decision records', load: () => import('./list.js') },
    board: { summary: 'Show the open work and who holds it', load: () => import('./board.js') },
    ready: { summary: 'List what can be claimed, most urgent first', load: () => import('./ready.js') },
    show: { summary: 'Show an item, a decision record or an idea', load: () => import('./show.js') },
    search: {
      summary: 'Find items, decision records and ideas by their words',
      load: () => import('./search.js'),
    },
    set: { summary: 'Change a status or another field', load: () => import('./set.js') },
    spec: { summary: "Start an item's own file", load: () => import('./spec.js') },
  },

  Ideas: {
    idea: { summary: 'Post an idea, and see what it repeats or runs into', load: () => import('./idea.js') },
    triage: { summary: 'Show the ideas that wait for a decision', load: () => import('./triage.js') },
    accept: { summary: 'Make an idea a backlog item', load: () => import('./accept.js') },
    reject: { summary: 'Turn an idea down, with a reason', load: () => import('./reject.js') },
    defer: { summary: 'Put an idea off, with a reason', load: () => import('./defer.js') },
    reopen: { summary: 'Return a rejected or deferred idea to triage', load: () => import('./reopen.js') },
  },

  'Doing an item yourself': {
    claim: { summary: 'Take an item, unless someone else has it', load: () => import('./claim.js') },
    context: { summary: 'Print what an agent needs for one item', load: () => import('./context.js') },
    renew: { summary: 'Extend your claim', load: () => import('./renew.js') },
    release: { summary: 'Give a claim up', load: () => import('./release.js') },
    done: { summary: 'Put an item in review', load: () => import('./done.js') },
    gate: { summary: "Check or sign a phase's gate", load: () => import('./gate.js') },
    handoff: { summary: 'Leave a phase through its gate, and log it', load: () => import('./handoff.js') },
  },

  'The team': {
    status: { summary: "Post your daily status, or read the team's", load: () => import('./status.js') },
    digest: { summary: "Sum up the team's day", load: () => import('./digest.js') },
    agenda: { summary: 'Write the agenda of a meeting', load: () => import('./agenda.js') },
    outcomes: {
      summary: "Show the roadmap's outcomes and their progress",
      load: () => import('./outcomes.js'),
    },
    notes: { summary: 'List what was finished since the last release', load: () => import('./notes.js') },
    hats: { summary: 'Show who wears which hat', load: () => import('./hats.js') },
  },

  'Set-up and upkeep': {
    init: { summary: 'Start the shared context, overwriting nothing', load: () => import('./init.js') },
    check: { summary: 'Check that the whole tree holds together', load: () => import('./check.js') },
    sync: { summary: 'Write the journal into the files, in one commit', load: () => import('./sync.js') },
    renumber: {
      summary: 'Repair ids that collided, with their references',
      load: () => import('./renumber.js'),
    },
    mcp: { summary: 'Serve these operations to an agent over MCP', load: () => import('./mcp.js') },
    'git-hook': { summary: 'What the hooks of init --hooks run', load: () => import('./git-hook.js') },
  },
};

export const define: Define = (command, words) => {
  examples(
    command,
    'formicary pulse init',
    'formicary pulse idea "Remind tenants by mail"',
    'formicary pulse ready',
  );
  command.option('--dir <folder>', 'the tree to work on; each command also takes it');
  return addSubcommands(command, subcommands, withoutDir(words));
};

function withoutDir(words: readonly string[]): readonly string[] {
  if (words[0] === '--dir') return words.slice(2);
  return words[0]?.startsWith('--dir=') ? words.slice(1) : words;
}
