import { EMPTY_TABLE } from '../artifacts/backlog-edits.js';
import type { DocumentKind } from '../artifacts/document.js';
import { typeOf } from '../artifacts/ids.js';
import { literal } from '../markdown/inline.js';

const FENCE = '```';

const ARC42_SECTIONS = [
  'Introduction and goals',
  'Constraints',
  'Context and scope',
  'Solution strategy',
  'Building blocks',
  'Runtime',
  'Deployment',
  'Crosscutting concepts',
  'Decisions',
  'Quality requirements',
  'Risks and technical debt',
  'Glossary',
];

export const AGENT_RULES_MARK = '<!-- formicary pulse -->';

export function agentRules(backlog: string, skills: string): string {
  return `${AGENT_RULES_MARK}
## How this team works

The shared context is in \`_devprocess/\`, and lasting lessons go into \`memory/MEMORY.md\`.
If \`formicary\` is not on the PATH, run it as \`npx --no-install formicary\`.

1. Work only on a backlog item: \`formicary pulse ready\`, then \`formicary pulse claim <id>\`.
2. Read \`formicary pulse context <id>\` before you change anything.
3. Propose anything else with \`formicary pulse idea "<text>"\`. Only a person accepts ideas and signs gates.
4. \`formicary pulse gate <phase>\` says what a phase needs. Follow its skill in \`${skills}/\`, and leave it with \`formicary pulse handoff <phase>\`.
5. Do not edit \`${backlog}\` or the handoff log on a work branch. Use \`formicary pulse set\`.
6. Finish with \`formicary pulse check\`, \`formicary pulse done <id>\` and a \`Pulse-Item: <id>\` commit trailer.
`;
}

export const MEMORY = `# Memory

What every agent should know before it starts: conventions, traps and where things are. One line for each.
`;

export const BACKLOG_PATH = 'context/10_backlog.md';

export const EMPTY_BACKLOG = `# Backlog

<!-- \`formicary pulse sync\` writes this table. Edit it on main, never on a work branch. -->

${EMPTY_TABLE}
`;

/** The files that `init` adds where the tree has none of their kind, by path inside the context folder. */
export function contextFiles(project: string, slug: string): [DocumentKind, string, string][] {
  return [
    ['backlog', BACKLOG_PATH, EMPTY_BACKLOG],
    [
      'bugs',
      'context/20_bugs.md',
      '# Bugs\n\n<!-- One entry for each `formicary pulse new bug`. Its status is in the backlog. -->\n',
    ],
    [
      'handoffs',
      'context/30_handoffs.md',
      '# Handoffs\n\n<!-- One entry for each phase change. Entries are added, and never changed. -->\n',
    ],
    [
      'roadmap',
      'context/roadmap.md',
      `# Roadmap

## Now

<!-- Three to five outcomes, chosen every two weeks. An outcome is a change for users, not a feature. -->

- OUT-1: {{what will be true for users}}

## Next

## Reached
`,
    ],
    [
      'analysis',
      `analysis/BA-${slug}.md`,
      `# Business analysis: ${literal(project)}

## Users

{{Who has the problem, and what do they do about it today?}}

## Problem

{{What goes wrong for them, and what does that cost?}}

## Goals

- {{A result with a number and a date}}

## Exclusions

<!-- One on each line. Every idea is held against these. -->

- {{Something that we will not build}}

## Risks

- {{What could make this fail, and how we would notice}}
`,
    ],
    [
      'architect-handoff',
      'requirements/handoff/architect-handoff.md',
      `# Handoff to the architect

## Significant requirements

<!-- Those that shape the architecture. Each needs a decision record that names its label. -->

- ASR-1: {{a requirement that would be costly to meet later}}

## Quality needs

- {{A need with a number, such as a response time}}

## Open questions
`,
    ],
    [
      'plan',
      'requirements/handoff/plan-context.md',
      `# Plan context

## Decisions to follow

- {{Each accepted decision record, with what it means for the code}}

## Order of work

{{What comes first, and why}}

<!-- Coders write back under "Divergences" in their item's own file, so that no two branches edit this one. -->
`,
    ],
    [
      'arc42',
      'architecture/arc42.md',
      `# Architecture of ${literal(project)}

<!-- The section names follow arc42 (arc42.org). Fill in only those that help. -->

${ARC42_SECTIONS.map((title, index) => `## ${index + 1}. ${title}\n`).join('\n')}`,
    ],
  ];
}

/** The status is left out on purpose: the backlog holds it, so a work branch has no reason to change it here. */
export function specText(id: string, title: string, epic: string | undefined): string {
  const heading = `# ${id}: ${literal(title)}\n`;
  if (typeOf(id) === 'epic')
    return `${heading}\n## Benefit\n\n{{Who gains what, when all of this is done?}}\n\n## Scope\n\n{{What belongs to it, and what does not}}\n`;

  return `${heading}${epic ? `\n**Epic:** ${epic}\n` : ''}
## Benefit

{{Who gains what?}}

## Acceptance criteria

${FENCE}gherkin
Scenario: {{a name that a test will bear}}
  Given {{a situation}}
  When {{someone acts}}
  Then {{what they can observe}}
${FENCE}

## Quality needs

<!-- Each with a number. -->

## Divergences

<!-- After coding: where the work left the plan and why, or "None". -->
`;
}

const PLACEHOLDERS = specText('FEATURE-1', '', undefined).match(/\{\{.*?\}\}/g) ?? [];

/** Whether a spec still holds something that our template asks to fill in. Other braces are the author's own. */
export function hasPlaceholders(text: string): boolean {
  return text.includes('{{') && PLACEHOLDERS.some((placeholder) => text.includes(placeholder));
}

export function decisionText(id: string, title: string, date: string): string {
  return `---
status: proposed
date: ${date}
---

# ${id}: ${literal(title)}

## Context and problem statement

{{What must be decided, and which significant requirement asks for it?}}

## Considered options

- {{One option}}
- {{Another}}

## Decision outcome

{{The chosen option, and why}}

### Consequences

{{What gets easier, and what gets harder}}
`;
}

export const WORKFLOW = `name: pulse
on: [pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # The check reads the history.
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci # Formicary is one of the project's devDependencies.
      - run: npx --no-install formicary pulse check --annotations
`;
