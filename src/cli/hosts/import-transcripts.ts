import { openProjectTrails, trailsSettingsSchema } from '../../app/project-trails.js';
import { FormicaryError } from '../../base/errors.js';
import { counted } from '../../base/phrases.js';
import { holdingIn } from '../../hosts/learner.js';
import { type ImportSummary, importSessions } from '../../hosts/transcripts/import.js';
import { locateProject } from '../../system/locate.js';
import { readSection } from '../../system/yaml-file.js';
import type { Trails } from '../../trails/trails.js';
import { answerNo, note, report, table } from '../output.js';

type Summary = ImportSummary & { lessons: number };

const SHOWN = 12;
/** In tasks. Warming up holds them all in memory, so past `most` it is left to a process of its own. */
const WARM_UP = { noticeable: 1000, most: 15_000 };
/** Without a terminal, progress is a line now and then, so that a quick import prints none. */
const PROGRESS_MS = { terminal: 100, log: 2000 };

/** Learns from coding hosts' transcripts of this project, and says what was learned. */
export async function importTranscripts(path: string, options: { json?: boolean }): Promise<void> {
  const project = locateProject();
  const { lifecycle } = readSection(project, 'trails', trailsSettingsSchema);
  const trails = await openProjectTrails(project);
  const progress = showProgress();
  let summary: Summary;

  try {
    if ((await trails.report()).paused) {
      throw new FormicaryError(
        'paused',
        'Trails are paused, and would learn nothing.',
        'Run "formicary trails resume".',
      );
    }
    const imported = await importSessions(trails, path, {
      root: project.root,
      lifecycle,
      onProgress: progress.update,
    });
    const { lessons } = await trails.lessons.list();
    summary = { ...imported, lessons: holdingIn(project.root, lessons).length };
    progress.clear();
    await warmUp(trails, summary.added);
  } finally {
    await trails.close();
  }

  const { read, live, elsewhere } = summary.files;
  if (read + live + elsewhere === 0) {
    throw new FormicaryError(
      'no_transcripts',
      `${path} holds no transcript of Claude Code, Codex, Gemini CLI or Copilot CLI.`,
      'Give a .jsonl file, or a folder such as ~/.claude/projects.',
    );
  }

  report(options, summary, describe);
  if (read + live === 0) {
    note(`None of them is a session in ${project.root}. Run this in the project that they belong to.`);
    answerNo();
  }
}

/** The first question after an import works the new tasks into the field, which is too slow for a hook. */
async function warmUp(trails: Trails, added: number): Promise<void> {
  if (added > WARM_UP.most) {
    note('Run `formicary trails hint "any task"` once, so that no hook has to work these into the field.');
    return;
  }

  if (added > WARM_UP.noticeable) note(`Working ${counted(added, 'task')} into the field…`);
  await trails.consult({ task: '' });
}

function showProgress() {
  const { isTTY } = process.stderr;
  let shownAt = Date.now();

  return {
    update(share: number): void {
      if (Date.now() - shownAt < (isTTY ? PROGRESS_MS.terminal : PROGRESS_MS.log)) return;

      shownAt = Date.now();
      process.stderr.write(`Reading transcripts: ${Math.floor(share * 100)}%${isTTY ? '\r' : '\n'}`);
    },
    clear(): void {
      if (isTTY) process.stderr.clearLine(0);
    },
  };
}

function describe({ files, badLines, tasks, added, outcomes, capabilities, lessons }: Summary): string {
  const passedOver = [
    files.elsewhere && `${counted(files.elsewhere, 'session')} of other projects`,
    files.live && `${counted(files.live, 'session')} that hooks have taught already`,
    files.other && `${counted(files.other, 'file')} with no session of a user`,
    badLines && `${counted(badLines, 'line')} cut short or over 8 MB`,
  ].filter(Boolean);

  const lines = [`Read ${counted(files.read, 'session')} and learned ${counted(added, 'new task')}.`];
  if (passedOver.length) lines.push(`Passed over ${passedOver.join('; ')}.`);
  if (tasks === 0) return lines.join('\n');

  const { accepted, iterated, abandoned } = outcomes;
  const rows = capabilities.slice(0, SHOWN).map(({ id, worked, failed }) => [id, worked, failed]);
  lines.push(
    `Guessed outcomes of ${counted(tasks, 'task')}: ${accepted} accepted, ${iterated} iterated, ${abandoned} abandoned.`,
  );
  if (rows.length) lines.push('', table(['Command or tool', 'Worked in', 'Failed in'], rows));
  if (capabilities.length > SHOWN) lines.push(`and ${capabilities.length - SHOWN} more`);
  if (lessons)
    lines.push('', `To read the project's ${counted(lessons, 'lesson')}: formicary trails lessons`);
  return lines.join('\n');
}
