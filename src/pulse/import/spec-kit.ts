/** Spec Kit lists a feature's tasks in `tasks.md`, in the order in which they are to be done. */
import { existsSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { paragraphs, shortened } from '../../base/phrases.js';
import { readText } from '../artifacts/files.js';
import type { Status } from '../artifacts/statuses.js';
import { plain } from '../markdown/inline.js';
import { linesOf, linesUnder, outlineOf } from '../markdown/outline.js';
import { heldBack, type Reading } from './incoming.js';

const TITLE_LENGTH = 120;

const ID = String.raw`T-?\d+(?:\.\d+)*[a-z]?(?:-(?!T\d)[a-z]+)?`;
const START = String.raw`^\s*(?:([-*+]|\d+[.)]|#{2,6})\s+)(?:\[(.?)\]\s*)?(?:(✅|✔️?)\s*)?(~~|SKIP(?:PED)?:? *)?`;
const TASK = new RegExp(String.raw`${START}[*_\`[]*(${ID})(?!\w)([\]*_\`:.]*)(.*)`, 'i');
const TAGS = /^(?:[\s:–—-]*(?:\*\*|`)?\[(?:P|US ?\d+[^\]]*|[x ])\](?:\*\*|`)?)*[\s:–—-]*/i;
const WAITS = new RegExp(
  String.raw`(?:depends on|dependenc(?:y|ies)|blocked by)[\s:*]*((?:${ID}|[\s,&–-]|and)+)`,
  'gi',
);
const PATH = /(?<![\w/.:@-])(?:[\w.@-]+\/)+[\w.-]*\.[a-z]\w*(?![\w/])/gi;
const COMPANIONS = ['spec.md', 'plan.md', 'data-model.md', 'research.md', 'contracts'];

interface Phase {
  title: string;
  /** What it says besides its tasks: its purpose, its test and its checkpoint. */
  lines: string[];
}

interface Task {
  id: string;
  line: number;
  /** What is in its checkbox. */
  mark: string;
  isSkipped: boolean;
  isParallel: boolean;
  story?: string;
  /** Its own line without id and tags, and the lines that belong to it. */
  lines: string[];
  phase: Phase;
  /** The line of the heading above it. */
  section: number;
}

/** `shown` is the file's path from the project's root. */
export function readSpecKit(file: string, shown: string, reading: Reading): void {
  const tasks = tasksIn(readText(file), shown, reading);
  const spec = join(dirname(file), 'spec.md');
  const stories = storiesIn(existsSync(spec) ? readText(spec) : '');
  const lastOfStory = new Map(tasks.map((task) => [task.story, task]));
  const waits = orderOf(tasks);

  const companions = COMPANIONS.filter((name) => existsSync(join(dirname(file), name)));
  const reference = companions.map((name) => `- ${posix.join(posix.dirname(shown), name)}`).join('\n');

  for (const task of tasks) {
    const story = stories.get(task.story ?? '');
    // A story's scenarios can pass only when all its tasks are done.
    const scenarios = lastOfStory.get(task.story) === task ? story?.scenarios : undefined;
    const place = `${shown}:${task.line}`;
    const own = task.lines.join('\n').trim();

    reading.records.push({
      key: `${shown}#${task.id}`,
      source: `${shown}#${task.id}`,
      place,
      becomes: 'task',
      title: shortened(plain(task.lines[0] ?? '') || task.id, TITLE_LENGTH),
      text: paragraphs(
        own,
        scenarios && `## Acceptance criteria\n\n${scenarios}`,
        task.phase.title && `## One of the tasks of ${task.phase.title}`,
        task.phase.lines.join('\n\n'),
        reference && `## Read first\n\n${reference}`,
      ),
      status: statusOf(task, place, reading),
      priority: story?.priority ?? /priority\W*(P\d)/i.exec(task.phase.title)?.[1],
      files: [...new Set(own.match(PATH))],
      dependsOn: (waits.get(task) ?? []).map((id) => `${shown}#${id}`),
    });
  }
}

function tasksIn(text: string, shown: string, reading: Reading): Task[] {
  const { prose, headings, openFence } = outlineOf(text);
  const visible = new Map(prose.map((line) => [line.number, line.text]));
  const headingAt = new Map(headings.map((heading) => [heading.line, heading]));
  const fail = (line: number, message: string) => reading.errors.push({ place: `${shown}:${line}`, message });

  const tasks: Task[] = [];
  let phase: Phase = { title: '', lines: [] };
  let section = 0;
  let open: { task: Task; isHeading: boolean } | undefined;

  for (const { number, text: raw } of linesOf(text)) {
    const line = visible.get(number) ?? '';
    const heading = headingAt.get(number);
    const task = taskOn(line, { line: number, phase, section });

    if (task) {
      tasks.push(task);
      open = { task, isHeading: Boolean(heading) };
    } else if (line.startsWith('<<<<<<< ')) {
      fail(number, 'A merge conflict is left unresolved, so no task of this file was read.');
      return [];
    } else if (heading) {
      open = undefined;
      section = number;
      if (heading.level <= 2 || /^\W*phase\b/i.test(heading.text)) phase = { title: heading.text, lines: [] };
    } else if (open && (open.isHeading || /^(\s|```|$)/.test(raw) || continues(open.task, line))) {
      open.task.lines.push(raw);
    } else {
      open = undefined;
      const isOpen = /^\s*[-*+]\s+\[ ?\]/.test(line);
      if (isOpen && /phase/i.test(phase.title)) fail(number, 'This task has no id, such as T001.');
      else if (/\p{L}/u.test(line)) phase.lines.push(line.trim());
    }
  }

  if (openFence) fail(openFence, 'This code fence is never closed, so no task below it was read.');
  return tasks;
}

/** An editor may wrap a task's line without indenting the rest. */
function continues({ lines }: Task, line: string): boolean {
  return Boolean(lines.at(-1)?.trim()) && /^[\p{L}\p{N}`(]/u.test(line);
}

function taskOn(line: string, where: Pick<Task, 'line' | 'phase' | 'section'>): Task | undefined {
  const [, bullet = '', box, tick, skipped, id, closing = '', rest = ''] = TASK.exec(line) ?? [];
  // A plain bullet that starts with an id is a note on the order, such as "T004 blocks T005".
  if (!id || (box === undefined && !tick && !bullet.startsWith('#'))) return undefined;
  if (bullet.startsWith('#') && /^\s*[-–]\s*T\d/.test(rest)) return undefined;

  const tags = TAGS.exec(rest)?.[0] ?? '';
  const isDone = tick || /\[x\]/i.test(tags) || (box === undefined && /✅|\[x\]/i.test(rest));
  const words = rest
    .slice(tags.length)
    .trim()
    .replace(/ *\[P\]$/i, '');

  return {
    ...where,
    id: id.toUpperCase(),
    mark: isDone ? 'x' : (box ?? ''),
    isSkipped: Boolean(skipped),
    isParallel: /\[P\]/i.test(rest),
    story: /\[US ?(\d+)/i.exec(tags)?.[1],
    lines: [closing.includes('**') ? words : words.replace(/^([^*]*)\*\*$/, '$1')],
  };
}

function statusOf({ mark, isSkipped, lines }: Task, place: string, reading: Reading): Status {
  if (isSkipped) return 'dropped';
  if (/x/i.test(mark)) return 'done';

  // The format has no mark for these, so people and agents write them into the task's line.
  const [, note] = /[([–—-] *\**(SKIPPED|DEFERRED)\b/.exec(lines[0] ?? '') ?? [];
  if (note) return note === 'SKIPPED' ? 'dropped' : 'deferred';
  return mark.trim() ? heldBack(reading, place, `[${mark}]`) : 'ready';
}

/** Each task waits for the one before it. Neighbours marked [P] wait together, and the next waits for them all. */
function orderOf(tasks: Task[]): Map<Task, string[]> {
  const waits = new Map<Task, string[]>();
  const placeOf = new Map<string, number>();
  let before: string[] = [];
  let together: string[] = [];

  for (const [index, task] of tasks.entries()) {
    const last = tasks[index - 1];
    if (!(task.isParallel && last?.isParallel && last.section === task.section))
      [before, together] = [together, []];

    // Only earlier tasks count, since the order of the file holds too.
    const named = [...task.lines.join(' ').matchAll(WAITS)]
      .flatMap(([, list = '']) => [
        ...list.toUpperCase().matchAll(new RegExp(`(${ID})(?: ?[–-] ?(${ID}))?`, 'gi')),
      ])
      .flatMap(([, first = '', end = first]) =>
        tasks.slice(placeOf.get(first) ?? index, (placeOf.get(end) ?? -1) + 1),
      );

    waits.set(task, [...before, ...named.map(({ id }) => id)]);
    placeOf.set(task.id, index);
    together.push(task.id);
  }
  return waits;
}

/** The user stories of `spec.md`, by number. */
function storiesIn(text: string): Map<string, { priority?: string; scenarios: string }> {
  const outline = outlineOf(text);

  return new Map(
    outline.headings.flatMap((heading) => {
      const number = /user\s+story\s+(\d+)/i.exec(heading.text)?.[1];
      if (!number) return [];

      const scenarios = linesUnder(outline, new RegExp(String.raw`user\s+story\s+${number}\b`, 'i'))
        .map((line) => line.text)
        .filter((line) => /^\s*(\d+[.)]|[-*+])\s+\W*given\b/i.test(line))
        .join('\n');
      return [[number, { priority: /priority\W*(P\d)/i.exec(heading.text)?.[1], scenarios }]];
    }),
  );
}
