import type { Phase } from '../settings.js';

interface Skill {
  description: string;
  reads: string;
  steps: string[];
}

const SKILLS: Record<Phase, Skill> = {
  analysis: {
    description:
      'Writes the business analysis with the team. Use when a product or a large theme starts, or when its users, problem or limits are unclear.',
    reads: '`_devprocess/analysis/` and `_devprocess/context/roadmap.md`',
    steps: [
      'Ask the people one question at a time: who has the problem, what it costs them, and what they do today. Invent no answers.',
      'Write `_devprocess/analysis/BA-<project>.md`, with sections on users, problem, goals, exclusions and risks. Describe no solution.',
      'Give each goal a number. Put each exclusion on its own line, in the words that a proposer would use.',
      'Ask the team to read it together. A person then runs `formicary pulse gate analysis --sign`.',
    ],
  },
  requirements: {
    description:
      'Specifies an accepted backlog item as a feature with acceptance criteria. Use after claiming an item that has no criteria yet.',
    reads: '`formicary pulse context <id>`',
    steps: [
      'Start the file with `formicary pulse spec <id>`. If the item has no epic, give it one with `formicary pulse set <id> epic <epic>`.',
      'State who gains what. Write a scenario for the usual case and for each way it can fail, in terms that a user can observe.',
      'Give every quality need a number.',
      'List what shapes the architecture under "Significant requirements", labelled ASR-1, ASR-2 and so on: in `requirements/handoff/architect-handoff.md` for the project, or in the item\'s file.',
      'Post whatever lies outside the item with `formicary pulse idea`, and leave it out.',
    ],
  },
  architecture: {
    description:
      'Records architecture decisions and the plan for the coder. Use when a significant requirement has no decision, or a decision no longer holds.',
    reads:
      '`_devprocess/requirements/handoff/architect-handoff.md` and the decisions in `formicary pulse list --type adr`',
    steps: [
      'For each significant requirement, run `formicary pulse new adr "<decision>"`. Name the requirement\'s label and weigh at least two real options.',
      'Ask whoever wears the architecture hat to accept it. To change an accepted decision, write a new one with `supersedes:`.',
      'Update only the sections of `architecture/arc42.md` that changed.',
      'Name every accepted decision in `requirements/handoff/plan-context.md`, with what it means for the code. On a work branch, use a `plan-context-<id>.md` of its own, so that no two branches edit one file.',
      'Where a command could check a decision, propose it for `pulse.fitness` in `formicary.yaml`.',
    ],
  },
  coding: {
    description:
      "Builds one claimed backlog item within the team's decisions. Use before changing any code in this repository.",
    reads: '`formicary pulse context <id>`',
    steps: [
      'Claim the item with `formicary pulse claim <id> --files <paths>`. If the claim is lost, take another. If files overlap, tell the person first.',
      'Hold the plan against the code as it is, then build what the criteria ask for and no more.',
      'Name the item in each commit.',
      'Under "Divergences" in the item\'s file, write where you left the plan and why, or "None".',
    ],
  },
  testing: {
    description:
      'Covers each acceptance criterion of a backlog item with a test. Use when an item is built and before it goes to review.',
    reads: 'the criteria in `formicary pulse context <id>`',
    steps: [
      "Write a test for each criterion. Title it with the scenario's name, or name the item's id and the criterion's label.",
      'See each test fail without the change. Never weaken a test to make it pass.',
      'If a criterion cannot be tested now, add "deferred: <reason>" to its line.',
      'Commit with the trailer `Pulse-Item: <id>`, run `formicary pulse done <id>` after the handoff, and open the review.',
    ],
  },
  security: {
    description:
      'Audits the changes since the last release. Use before a release, or after work on input, permissions, secrets or dependencies.',
    reads: 'the earlier audits in `_devprocess/analysis/security/` and `formicary pulse notes`',
    steps: [
      'Follow each input from outside to where it is used. Look at permissions, secrets, logs and new dependencies.',
      'Write `_devprocess/analysis/security/AUDIT-<project>-<date>.md`: what you looked at, and a table with the columns Finding, Severity, Status and Reason.',
      'Rate each finding critical, high, medium or low, and give its file and line. Copy no secret into the audit.',
      'Fix critical and high findings. Only a person may leave one open, and their reason goes into the table.',
    ],
  },
  release: {
    description:
      'Closes a release: final statuses, a clean check and notes. Use when the team wants to ship what is on main.',
    reads: '`formicary pulse board` and `formicary pulse check`',
    steps: [
      'Get each item that is in progress or in review finished or put back, and each proposed decision decided.',
      'On a fresh branch from main, run `formicary pulse sync` and mend what the check finds.',
      'Write the release notes for users, starting from `formicary pulse notes`.',
      'A person runs `formicary pulse gate release --sign`.',
    ],
  },
};

/** A phase's instructions for an agent, as the SKILL.md of the Agent Skills format. */
export function skillText(phase: Phase): string {
  const { description, reads, steps } = SKILLS[phase];

  return `---
name: pulse-${phase}
description: ${JSON.stringify(description)}
---

# The ${phase} phase

First read ${reads}.

${steps.map((step, index) => `${index + 1}. ${step}`).join('\n')}

Run \`formicary pulse gate ${phase}\` and mend what it names. Then log the crossing with
\`formicary pulse handoff ${phase} --note "<what the next phase must know>"\`. Add \`--item <id>\` to both for one item.
`;
}
