import type { BacklogRow } from '../artifacts/backlog.js';
import { Decisions, proseOf } from '../artifacts/decisions.js';
import { exclusionsIn, outcomesIn } from '../artifacts/direction.js';
import type { Document } from '../artifacts/document.js';
import { idsIn, looseForm } from '../artifacts/ids.js';
import { ideasOf } from '../filter/ideas.js';
import { TRAILER } from '../main/commits.js';
import { type Line, linesOf, linesUnder } from '../markdown/outline.js';
import { testCommand } from '../read-settings.js';
import type { PulseSettings } from '../settings.js';
import type { Board } from './board.js';
import { overlapsWith } from './claims.js';
import type { Entry } from './entries.js';
import type { Item } from './item.js';

export interface ItemContext {
  id: string;
  /** Markdown, ready for a prompt. */
  text: string;
  /** An estimate, which is never above the budget. */
  tokens: number;
  /** The sections that were cut short or left out. */
  cut: string[];
}

interface Section {
  title: string;
  lines: string[];
}

/** Lower than the usual 4, because ids, paths and German take more tokens than English prose. */
const BYTES_PER_TOKEN = 3.5;
const CUT_MARK = '[cut to fit]';

/** What someone needs to work on one item, the most needed first. */
export function contextOf(
  board: Board,
  settings: PulseSettings,
  mention: string,
  budget: number,
): ItemContext {
  const entry = board.entryOrFile(mention);
  const item = board.item(entry);
  const { document, row } = entry;
  const epic = epicOf(board, item);
  const cites = [row?.row.line.text, document && proseOf(document)].join('\n');

  const sections: Section[] = [
    { title: `# ${item.id}: ${item.title}`, lines: [...stateOf(board, item), ...factsOf(board, entry)] },
    { title: `## Specification (${document?.file})`, lines: bodyOf(document) },
    { title: '## Do not build', lines: exclusionsIn(board.tree).map(({ text }) => `- ${text}`) },
    ...decisionSections(new Decisions(board.tree), cites, item.id),
    ...backgroundOf(board, settings, item.id),
    { title: `## Epic (${epic?.file})`, lines: bodyOf(epic) },
  ].filter(({ lines }) => lines.length > 0);

  const { text, cut } = fitted(sections, Math.floor(budget * BYTES_PER_TOKEN));
  return { id: item.id, text, tokens: Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN), cut };
}

export function epicOf({ tree }: Board, { epic }: Item): Document | undefined {
  return epic ? tree.all('spec').find(({ id = '' }) => looseForm(id) === looseForm(epic)) : undefined;
}

export function backgroundOf(board: Board, settings: PulseSettings, id: string): Section[] {
  return [
    { title: '## Rules that are checked', lines: rulesOf({ ...settings, test: testCommand(settings, id) }) },
    { title: '## Handoffs', lines: handoffsOf(board, id) },
    { title: '## From the plan', lines: planLinesOf(board, id) },
  ];
}

/** What is asked for, apart from the item's own file. */
export function factsOf(board: Board, entry: Entry): string[] {
  const item = board.item(entry);
  const outcome = outcomesIn(board.tree).find(({ id }) => id && id === item.outcome)?.text ?? item.outcome;
  const dependencies = item.dependsOn.map((id) => {
    const other = board.find(id);
    return other ? `${id} ${board.listing(other).title} (${board.listing(other).status})` : `${id} (missing)`;
  });
  const idea = ideasOf(board).find(({ decision }) => decision?.item === item.id);

  const facts = listed({
    Note: noteOn(board, item.id),
    Idea: idea?.text === item.title ? undefined : idea?.text,
    'Accepted because': idea?.decision?.reason,
    Priority: item.priority,
    Outcome: outcome,
    Epic: item.epic,
    'Depends on': dependencies.join('; '),
    Files: item.files.join(', '),
  });
  return [...facts, ...remarksIn(entry.row)];
}

/** What a bug was reported with. */
export function noteOn({ events }: Board, id: string): string | undefined {
  const added = events.findLast((event) => event.kind === 'add' && event.id === id);
  return added?.kind === 'add' ? added.note : undefined;
}

function stateOf(board: Board, item: Item): string[] {
  const overlaps = overlapsWith(board, item.files).filter(({ id }) => id !== item.id);

  return listed({
    Status: item.status + (item.claim ? `, claimed by ${item.claim.by}` : ''),
    'Others are changing': overlaps
      .map(({ id, by, files }) => `${files.join(', ')} (${by}, ${id})`)
      .join('; '),
    'Commit trailer': `${TRAILER}: ${item.id}`,
  });
}

function listed(facts: Record<string, string | undefined>): string[] {
  return Object.entries(facts).flatMap(([name, value]) => (value ? [`- ${name}: ${value}`] : []));
}

/** The cells of a team's own columns, such as its notes. */
function remarksIn(item: BacklogRow | undefined): string[] {
  if (!item) return [];

  const shown = [item.idColumn, ...Object.values(item.columns)];
  return item.row.cells.flatMap(({ text }, column) =>
    text && !shown.includes(column) ? [`- ${item.table.header.cells[column]?.text || 'Also'}: ${text}`] : [],
  );
}

/** The decisions that the item cites or that name it. One that is superseded gives way to its successor. */
function decisionSections(decisions: Decisions, cites: string, id: string): Section[] {
  const naming = decisions.all.filter((record) => idsIn(proseOf(record)).includes(id));
  const relevant = new Set([...decisions.citedIn(cites), ...naming].filter((record) => record.id !== id));

  for (const record of relevant) {
    const successor = decisions.successorOf(record);
    if (successor) relevant.add(successor);
  }

  return [...relevant].map((record) => {
    const title = `## ${record.id}: ${record.title} (${record.file})`;
    if (decisions.isSuperseded(record)) return { title, lines: ['Superseded. Do not rely on it.'] };

    const decided = linesUnder(
      record.outline,
      /^(decision( outcome)?|entscheidung|consequences|konsequenzen)$/i,
    );
    return {
      title,
      lines: [
        `Status: ${record.status}`,
        ...(decided.length ? decided.map(({ text }) => text) : bodyOf(record)),
      ],
    };
  });
}

function rulesOf({ build, test, fitness }: PulseSettings): string[] {
  return Object.entries({ build, test, ...fitness }).flatMap(([name, command]) =>
    command ? [`- ${name}: ${command}`] : [],
  );
}

function handoffsOf({ events }: Board, id: string): string[] {
  return events.flatMap((event) =>
    event.kind === 'handoff' && event.item === id && event.note
      ? [`- After ${event.phase}, ${event.by}: ${event.note}`]
      : [],
  );
}

function planLinesOf({ tree }: Board, id: string): string[] {
  return tree.all('plan').flatMap((plan) => {
    if (idsIn(plan.file).includes(id)) return bodyOf(plan);
    return plan.outline.prose.map(({ text }) => text).filter((text) => idsIn(text).includes(id));
  });
}

/** All that stands after the title, as it is written. */
export function textOf(document: Document): string {
  return linesAfterTitle(document)
    .map(({ text }) => text)
    .join('\n')
    .trim();
}

function linesAfterTitle({ text, outline, titleLine }: Document): Line[] {
  const start = Math.max(
    outline.headings[0]?.level === 1 ? titleLine : 0,
    (outline.frontMatter.at(-1)?.number ?? -1) + 1,
  );
  return linesOf(text).slice(start);
}

/** The text after the title, without comments and blank lines, with its headings one level down. */
function bodyOf(document: Document | undefined): string[] {
  if (!document) return [];

  const prose = new Map(
    document.outline.prose.map(({ number, text }) => [number, text.replace(/^#/, '##').trimEnd()]),
  );
  return linesAfterTitle(document)
    .map(({ number, text }) => prose.get(number) ?? text)
    .filter(Boolean);
}

/** No section takes more than two thirds of what is left while those after it would not fit. */
function fitted(sections: readonly Section[], maxBytes: number): { text: string; cut: string[] } {
  const wholes = sections.map(({ title, lines }) => [title, ...lines].join('\n'));
  const parts: string[] = [];
  const cut: string[] = [];
  let left = maxBytes;

  for (const [index, whole] of wholes.entries()) {
    const later = Buffer.byteLength(['', ...wholes.slice(index + 1)].join('\n\n'));
    const room = index === 0 ? left : Math.max(left - later, Math.floor((left * 2) / 3));
    const part = Buffer.byteLength(whole) <= room ? whole : shortened(whole, room, index === 0);

    if (part !== whole) cut.push(sections[index]?.title.replace(/^#+ /, '') ?? '');
    if (part) parts.push(part);
    if (part) left -= Buffer.byteLength(part) + 2;
  }
  return { text: parts.join('\n\n'), cut };
}

function shortened(text: string, maxBytes: number, keepsTitle: boolean): string {
  const head = Buffer.from(text)
    .subarray(0, Math.max(0, maxBytes - CUT_MARK.length - 1))
    .toString();
  const words = head.replace(/\uFFFD$/, '').replace(/\s\S{0,40}$/, '');
  return words.includes('\n') || keepsTitle ? `${words}\n${CUT_MARK}` : '';
}
