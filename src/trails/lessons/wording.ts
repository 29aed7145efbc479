import type { Lesson } from './draw.js';
import type { Cause } from './observations.js';

const PREDICATES: Record<Cause, string> = {
  'no-program': 'is not found',
  'not-executable': 'is not executable',
  'no-module': 'finds no such module',
  'no-subcommand': 'is not a known command',
  'no-option': 'has an unknown option',
  'needs-program': 'needs a program that is not found',
  'no-path': 'does not exist',
};

/** For a model. It states facts, since hosts' defences against injection distrust orders. */
export function wordLessons(lessons: readonly Lesson[]): string | undefined {
  if (lessons.length === 0) return undefined;

  const lines = lessons.map(
    (lesson) => `- ${faultIn(lesson)}${lesson.fix ? `; \`${lesson.fix}\` worked` : ''}.`,
  );
  return ['Lessons from earlier sessions here:', ...lines].join('\n');
}

/** The line that a person can add to the project's instructions, such as AGENTS.md. */
export function instructionFor(lesson: Lesson): string {
  return `${faultIn(lesson)} here. ${lesson.fix ? `Use \`${lesson.fix}\`.` : 'Do not use it.'}`;
}

function faultIn({ subject, cause }: Lesson): string {
  return `\`${subject}\` ${PREDICATES[cause]}`;
}
