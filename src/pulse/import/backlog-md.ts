/** Backlog.md keeps one Markdown file for each task, with YAML front matter. */
import { readdirSync } from 'node:fs';
import { basename, join, posix } from 'node:path';
import { FormicaryError, messageOf } from '../../base/errors.js';
import { paragraphs } from '../../base/phrases.js';
import { yaml } from '../../system/yaml.js';
import { readText } from '../artifacts/files.js';
import { isFinal, mayStart, type Status, statusOf } from '../artifacts/statuses.js';
import { inActualCase, isFolder } from '../artifacts/tree.js';
import { keyOf, listIn } from '../markdown/inline.js';
import { linesOf, outlineOf } from '../markdown/outline.js';
import { heldBack, type Incoming, type Reading } from './incoming.js';

type Shelf = 'tasks' | 'completed' | 'drafts' | 'archive/tasks';
type Fields = Map<string, string[]>;

const SHELVES: Shelf[] = ['tasks', 'completed', 'drafts', 'archive/tasks'];
const NOTED = ['Id', 'Type', 'Labels', 'Assignee', 'Milestone', 'Due date', 'References', 'Documentation'];

/** `shown` is the folder's path from the project's root. */
export function readBacklogMd(folder: string, shown: string, reading: Reading): void {
  const columns = columnsIn(folder);
  const live = new Set<string>();

  for (const shelf of SHELVES) {
    const isArchive = shelf === 'archive/tasks';

    for (const file of filesOn(folder, shelf)) {
      const source = posix.join(shown, file);
      try {
        const record = recordIn(readText(join(folder, file)), { shown, source, shelf, columns, reading });
        // The number of an archived task is given out again.
        if (!isArchive || !live.has(record.key)) reading.records.push(record);
        live.add(record.key);
      } catch (error) {
        if (!isArchive) reading.errors.push({ place: source, message: messageOf(error) });
      }
    }
  }
}

function filesOn(folder: string, shelf: Shelf): string[] {
  const inside = inActualCase(folder, shelf);
  if (!isFolder(join(folder, inside))) return [];

  return readdirSync(join(folder, inside), { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.md$/i.test(file) && !/^(\.|readme\.md$)/i.test(basename(file)))
    .sort(new Intl.Collator('en', { numeric: true }).compare)
    .map((file) => `${inside}/${file.replaceAll('\\', '/')}`);
}

/** The board's columns, in lower case. A team may name them freely: work starts in the first and ends in the last. */
function columnsIn(folder: string): string[] {
  const file = readdirSync(folder).find((name) => /^config\.ya?ml$/i.test(name));
  const settings = file
    ? yaml()
        .parseDocument(readText(join(folder, file)))
        .toJS()
    : undefined;
  return Array.isArray(settings?.statuses)
    ? settings.statuses.map((each: unknown) => `${each}`.toLowerCase())
    : [];
}

interface Setting {
  shown: string;
  source: string;
  shelf: Shelf;
  columns: string[];
  reading: Reading;
}

function recordIn(text: string, setting: Setting): Incoming {
  const { shown, source, shelf } = setting;
  const { frontMatter, prose } = outlineOf(text);
  if (prose.some((line) => line.text.startsWith('<<<<<<< ')))
    throw badTask('A merge conflict is left unresolved.');

  const fields = fieldsIn(frontMatter.map((line) => line.text));
  const one = (name: string) => fields.get(name)?.join(', ') ?? '';
  const all = (name: string) => fields.get(name)?.flatMap(listIn) ?? [];
  if (!one('id') || !one('title')) throw badTask('Its front matter needs an id and a title.');

  const keyFor = (id: string) =>
    `${shown}#${/^draft/i.test(id) ? 'draft-' : ''}${numbersIn(id).join('.') || id}`;
  const body = linesOf(text)
    .slice((frontMatter.at(-1)?.number ?? 0) + 1)
    .map((line) => line.text)
    .filter((line) => !/^\s*<!-- [A-Z_:]+:(BEGIN|END) -->\s*$/.test(line))
    .join('\n');
  const noted = NOTED.filter((name) => one(keyOf(name))).map((name) => `- ${name}: ${one(keyOf(name))}`);
  const [number, ...parts] = numbersIn(one('id')).map(String);

  return {
    // A task that is put back among the drafts may keep an id that another task then takes.
    key: keyFor(shelf === 'drafts' ? `draft-${one('id')}` : one('id')),
    source,
    place: source,
    wantedId:
      number && ['TASK', number.padStart(3, '0'), ...parts.map((part) => part.padStart(2, '0'))].join('-'),
    becomes: shelf === 'drafts' ? 'idea' : shelf === 'archive/tasks' ? 'nothing' : 'task',
    title: one('title'),
    text: paragraphs(
      body.trim().replace(/^## Description *(\n+|$)/i, ''),
      '## In Backlog.md',
      noted.join('\n'),
    ),
    status: statusIn(one('status'), setting),
    priority: one('priority'),
    files: all('modifiedfiles'),
    dependsOn: all('dependencies').map(keyFor),
    parent: all('parenttaskid').map(keyFor)[0],
  };
}

/** `BACK-12.03` and `task-12.3` are one task, since a project may change its prefix and its padding. */
function numbersIn(id: string): number[] {
  return (
    id
      .match(/\d+(\.\d+)*$/)?.[0]
      .split('.')
      .map(Number) ?? []
  );
}

function fieldsIn(lines: string[]): Fields {
  // Backlog.md allows a bare @name, and YAML does not.
  const source = lines.map((line) =>
    line.replace(/^(\s*-\s+|\w+:\s+)(@.*|\[@.*)$/, (_, start, value) => start + JSON.stringify(value)),
  );
  const document = yaml().parseDocument(source.join('\n'), { schema: 'failsafe', prettyErrors: false });
  const [error] = document.errors;
  if (error) throw badTask(`Its front matter is not YAML: ${error.message}.`);

  const values = (value: unknown) =>
    [value]
      .flat()
      .flatMap((each) => (typeof each === 'string' && !/^(null|~|)$/.test(each) ? [each.trim()] : []));
  return new Map(Object.entries(document.toJS() ?? {}).map(([key, value]) => [keyOf(key), values(value)]));
}

function statusIn(word: string, { shelf, columns, reading, source }: Setting): Status {
  const known = statusOf(word);
  if (isFinal(known)) return known;
  if (shelf === 'completed') return 'done';
  if (shelf === 'archive/tasks') return 'dropped';
  if (shelf === 'drafts' || !word || mayStart(known)) return 'ready';
  if (known !== 'unknown') return known;

  if (word.toLowerCase() === columns[0]) return 'ready';
  return word.toLowerCase() === columns.at(-1) ? 'done' : heldBack(reading, source, word);
}

function badTask(cause: string): FormicaryError {
  return new FormicaryError('invalid_input', cause, 'Mend it, and import again.');
}
