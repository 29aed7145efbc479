import { plain, statement } from '../markdown/inline.js';
import { headingsAbove, type Line, linesUnder } from '../markdown/outline.js';
import { tablesIn } from '../markdown/tables.js';
import { hasTemplateText } from './criteria.js';
import type { Document } from './document.js';
import { isFinal, statusOf } from './statuses.js';
import type { Tree } from './tree.js';

/** Something that the team wrote down, and where. */
export interface Statement {
  text: string;
  file: string;
  line: number;
}

export interface Goal extends Statement {
  /** Such as OUT-1. An outcome with no id goes by its text. */
  id?: string;
  isCurrent: boolean;
}

export const EXCLUSIONS =
  /exclu|out[ -]of[ -]scope|not in scope|non[ -]?goals|not (to )?build|won.t|will not|nicht[ -]?ziel|nicht im (scope|umfang)|ausschl|abgrenzung|außerhalb/i;
const SUCCESS =
  /(?<!non[ -]?)\bgoals?\b|success|objective|\bkpis?\b|metric|(?<!nicht[ -]?)\bziele?\b|erfolg/i;

/** What the business analysis says not to build. */
export function exclusionsIn(tree: Tree): Statement[] {
  return tree.all('analysis', 'roadmap').flatMap((document) => statementsUnder(document, EXCLUSIONS));
}

export function goalsIn(tree: Tree): Statement[] {
  return tree.all('analysis').flatMap((document) => {
    const excluded = new Set(statementsUnder(document, EXCLUSIONS).map(({ line }) => line));
    return statementsUnder(document, SUCCESS).filter(({ line }) => !excluded.has(line));
  });
}

/** The roadmap's list items and table rows. Those under a heading such as "Next" or "Done" are not current. */
export function outcomesIn(tree: Tree): Goal[] {
  return tree.all('roadmap').flatMap((roadmap) => {
    const { outline } = roadmap;
    const rows = new Set(tablesIn(outline).flatMap((table) => table.rows.map(({ line }) => line)));
    const entries = outline.prose.filter((line) => rows.has(line) || /^([-*+]|\d+[.)])\s/.test(line.text));

    return statementsOf(roadmap, entries).flatMap((entry): Goal[] => {
      const heading = headingsAbove(outline, entry.line)[0]?.text ?? '';
      if (EXCLUSIONS.test(heading) || /learn|gelernt/i.test(heading)) return [];

      const [label = '', id] = /^([a-z]{1,7}-?\d+)\b[\s:·–—-]*/i.exec(entry.text) ?? [];
      const isCurrent =
        !isFinal(statusOf(heading)) && !/next|later|past|reached|später|danach/i.test(heading);
      return [{ ...entry, id: id?.toUpperCase(), text: entry.text.slice(label.length), isCurrent }];
    });
  });
}

/** The statements under a matching heading, or after a matching label such as `**Out of scope:**`. */
export function statementsUnder(document: Document, title: RegExp): Statement[] {
  const { outline } = document;
  const headers = new Set(tablesIn(outline).map(({ header }) => header.line));
  const lines = new Set([...linesUnder(outline, title), ...linesAfterLabel(outline.prose, title)]);

  return statementsOf(
    document,
    [...lines].filter((line) => !headers.has(line)),
  );
}

function linesAfterLabel(prose: readonly Line[], title: RegExp): Line[] {
  let isInside = false;

  return prose.filter(({ text }) => {
    const label = /^(?:\*\*([^*]{1,40})\*\*|([\p{L}][^:.]{0,40}):)/u.exec(text);
    if (label || text.startsWith('#')) isInside = title.test(label?.[1] ?? label?.[2] ?? '');
    else if (/^\p{L}/u.test(text)) isInside = false;

    return isInside && /\p{L}/u.test(plain(text.slice(label?.[0].length ?? 0)));
  });
}

/** A list item or sentence that wraps is one statement. */
function statementsOf({ file }: Document, lines: readonly Line[]): Statement[] {
  const statements: Statement[] = [];

  for (const [index, { text, number }] of lines.entries()) {
    const previous = statements.at(-1);
    const follows = lines[index - 1]?.number === number - 1 && !/^\s*([-*+]\s|\d+[.)]\s|\|)/.test(text);

    if (previous && follows && !/[.!?]$/.test(previous.text)) previous.text += ` ${statement(text)}`;
    else statements.push({ text: statement(text), file, line: number });
  }
  return statements.filter(({ text }) => text && !hasTemplateText(text));
}
