import { Option } from 'commander';
import { counted, paragraphs } from '../../base/phrases.js';
import { dayOf } from '../../base/time.js';
import { holdingIn, MAX_LESSONS } from '../../hosts/learner.js';
import { locateProject } from '../../system/locate.js';
import type { LessonList } from '../../trails/lessons/lessons.js';
import { instructionFor } from '../../trails/lessons/wording.js';
import { type Define, examples, jsonOption } from '../command.js';
import { answerNo, oneLine, report } from '../output.js';
import { withTrails } from '../trails/session.js';

interface Options {
  dismiss?: string;
  restore?: string;
  json?: boolean;
}

export const define: Define = (command) => {
  examples(command, 'formicary trails lessons', 'formicary trails lessons --dismiss "python -m pytest"');

  command
    .option('--dismiss <subject>', 'never give the lesson about this command or path')
    .addOption(new Option('--restore <subject>', 'undo a dismissal').conflicts('dismiss'))
    .addOption(jsonOption())
    .action((options: Options) => {
      if (options.dismiss !== undefined) return change('dismiss', options.dismiss, options);
      return options.restore === undefined ? list(options) : change('restore', options.restore, options);
    });
};

async function list(options: Options): Promise<void> {
  const found = await withTrails((trails) => trails.lessons.list());
  const lessons = holdingIn(locateProject().root, found.lessons).map((lesson, index) => ({
    ...lesson,
    instruction: instructionFor(lesson),
    isGiven: !found.isSilent && index < MAX_LESSONS,
  }));

  report(options, { lessons, dismissed: found.dismissed }, () => describe({ ...found, lessons }));
}

function describe({ lessons, dismissed, isSilent }: LessonList): string {
  const aside = dismissed.length ? `Dismissed: ${dismissed.join(', ')}` : undefined;
  if (lessons.length === 0) {
    return paragraphs('No lessons. One is drawn when a command or a path fails in two sessions.', aside);
  }

  const entries = lessons.map((lesson) => {
    const evidence = `Failed in ${counted(lesson.sessions, 'session')}, last on ${dayOf(lesson.lastFailedAt)}.`;
    return `- ${instructionFor(lesson)}\n    ${evidence}`;
  });
  const which = lessons.length > MAX_LESSONS ? `the first ${MAX_LESSONS}` : 'these';

  return paragraphs(
    entries.join('\n'),
    `${isSilent ? 'Trails are paused or lessons are off, so agents are told none' : `Agents are told ${which}`}. ` +
      'To keep one for good, add its line to AGENTS.md or CLAUDE.md,\nand pass its command or path to --dismiss.',
    aside,
  );
}

async function change(act: 'dismiss' | 'restore', subject: string, options: Options): Promise<void> {
  const changed = await withTrails((trails) => trails.lessons[act]({ subject }));
  const [done, kind] = act === 'dismiss' ? ['Dismissed', 'lesson'] : ['Restored', 'dismissed lesson'];

  report(options, { changed }, () =>
    changed
      ? `${done} the lesson about ${oneLine(subject)}.`
      : `There is no ${kind} about ${oneLine(subject)}. See "formicary trails lessons".`,
  );
  if (!changed) answerNo();
}
