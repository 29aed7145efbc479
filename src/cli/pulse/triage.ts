import type { AssessedIdea } from '../../pulse/filter/assess.js';
import type { Define } from '../command.js';
import { common, type Options, openFresh, show } from './session.js';
import { assessmentLines, placed } from './wording.js';

export const define: Define = (command) => {
  common(command, 'triage').action(async (options: Options) => {
    const ideas = await (await openFresh(options)).triage();
    show(options, ideas, () => ideas.map(describe).join('\n\n') || 'No idea waits for a decision.');
  });
};

function describe(idea: AssessedIdea): string {
  const origin = [idea.by, idea.date, idea.decision && `${idea.status}: ${idea.decision.reason}`]
    .filter(Boolean)
    .join(', ');
  return [
    `${idea.id}  ${idea.text}${origin && ` (${origin})`}`,
    ...(idea.fault ? [`  ${placed(idea, idea.fault)}`] : []),
    ...assessmentLines(idea),
  ].join('\n');
}
