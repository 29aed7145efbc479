import { paragraphs } from '../../base/phrases.js';
import { minuteOf } from '../../base/time.js';
import type { Shown } from '../../pulse/pulse-view.js';
import { describeHalt } from '../../pulse/work/reports.js';
import type { Define } from '../command.js';
import { common, type Options, openFresh, show } from './session.js';
import { assessmentLines, section } from './wording.js';

export const define: Define = (command) => {
  common(command, 'show FEATURE-001-002')
    .argument('<id>', 'an item, a decision record or an idea')
    .action(async (id: string, options: Options) => {
      show(options, await (await openFresh(options)).show(id), describe);
    });
};

function describe(shown: Shown): string {
  const source = `${shown.file}:${shown.line}${shown.unsynced ? ' (changes await sync)' : ''}`;

  if (shown.kind === 'idea') {
    const { id, text, status, by, decision, proposal } = shown;
    const decided =
      decision && `${decision.by} on ${decision.date}${decision.reason && `: ${decision.reason}`}`;
    const facts = factLines({
      Status: status,
      By: by,
      Decided: decided,
      Item: decision?.item,
      Until: decision?.until,
      Priority: proposal?.facts.priority,
      'Depends on': proposal?.facts.dependsOn,
      Files: proposal?.facts.files,
      Source: source,
      Unreadable: shown.fault,
    });
    return paragraphs([`${id}  ${text}`, ...facts, ...assessmentLines(shown)].join('\n'), proposal?.body);
  }

  const { id, title, claim, criteria } = shown;
  const isPlainChecklist = criteria.every(({ text }) => shown.text.includes(`- [ ] ${text}`));
  const facts = factLines({
    Status: shown.status,
    'Held by': claim && claim.by + (claim.expiresAt ? ` until ${minuteOf(claim.expiresAt)}` : ''),
    Halted: shown.halt && describeHalt(shown.halt),
    Branch: shown.branch,
    'Pull request': shown.pullRequest,
    From: shown.source,
    Priority: shown.priority,
    Outcome: shown.outcome,
    Epic: shown.epic,
    'Depends on': shown.dependsOn.join(', '),
    'Waits for': shown.waitingFor.join(', '),
    Files: shown.files.join(', '),
    Source: source,
    Unreadable: shown.fault,
    Spec: shown.spec === shown.file ? undefined : shown.spec,
  });
  return [
    [`${id}  ${title}`, ...facts].join('\n'),
    ...(shown.text ? [shown.text] : []),
    ...section(
      'Criteria that the testing gate looks for',
      isPlainChecklist ? [] : criteria.map(({ text }) => text),
    ),
  ].join('\n\n');
}

function factLines(facts: Record<string, string | undefined>): string[] {
  return Object.entries(facts).flatMap(([name, value]) => (value ? [`  ${name.padEnd(12)} ${value}`] : []));
}
