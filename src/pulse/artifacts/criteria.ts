import { plain, statement } from '../markdown/inline.js';
import { headingsAbove, isTitle, type Line, linesUnder } from '../markdown/outline.js';
import { tablesIn } from '../markdown/tables.js';
import type { Document } from './document.js';

export interface Criterion {
  /** Such as SC-01, where the author gave one. */
  label?: string;
  text: string;
  line: number;
}

const SCENARIO = /^[\s#*>-]*(?:scenario(?: outline)?|szenario|szenariogrundriss)\**:\**\s*(.+)/i;
const CHECKBOX = /^\s*[-*+]\s+\[[ xX]\]\s+\S/;
const WHEN_SHALL = /\b(WHEN|IF|WHILE|WHERE|WENN)\b.+\b(SHALL|MUSS|SOLL)\b|\bTHE SYSTEM SHALL\b/i;
const CRITERIA = /criteri|kriteri|acceptance|akzeptanz|abnahme/i;
const CHORES = /definition of done|\bdod\b|tasks|aufgaben|to-?do/i;

/** Acceptance criteria as Gherkin scenarios, table rows, checklists or WHEN … SHALL … lines. */
export function criteriaOf({ outline }: Document): Criterion[] {
  const isUnder = (line: Line, title: RegExp) =>
    headingsAbove(outline, line.number).some(
      (heading) => !isTitle(outline, heading) && title.test(heading.text),
    );

  const scenarios = [...outline.prose, ...outline.code].flatMap(({ text, number }) => {
    const name = SCENARIO.exec(text)?.[1];
    return name ? [criterion(plain(name), number)] : [];
  });
  const rows = tablesIn(outline)
    .filter(({ columns, header }) => CRITERIA.test(columns.join(' ')) || isUnder(header.line, CRITERIA))
    .flatMap((table) => table.rows.map(({ line }) => line));
  const listed = linesUnder(outline, CRITERIA).filter(({ text }) => /^([-*+]|\d+[.)])\s/.test(text));
  const stated = outline.prose.filter(
    (line) => (CHECKBOX.test(line.text) && !isUnder(line, CHORES)) || WHEN_SHALL.test(line.text),
  );

  const lines = [...new Set([...rows, ...(scenarios.length ? [] : listed), ...stated])];
  return [...scenarios, ...lines.map(({ text, number }) => criterion(statement(text), number))]
    .filter(
      ({ text, line }, index, all) =>
        text && !hasTemplateText(text) && all.findIndex((each) => each.line === line) === index,
    )
    .sort((a, b) => a.line - b.line);
}

/** Our templates mark what to fill in as `{{…}}`; others use TODO, TBD or `{a phrase}`. */
export function hasTemplateText(text: string): boolean {
  return /\{\{.*?\}\}|\b(TODO|TBD)\b|(?<![$\w/])\{\p{L}[\p{L} ,-]*\}|lorem ipsum/u.test(
    text.replace(/`[^`]*`/g, ''),
  );
}

function criterion(text: string, line: number): Criterion {
  return { label: /^[A-Z]{1,4}-?\d+\b/.exec(text)?.[0], text, line };
}
