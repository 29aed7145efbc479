import { plain, statement } from '../markdown/inline.js';
import { headingsAbove, isTitle, type Line, type Outline, outlineOf } from '../markdown/outline.js';
import { tablesIn } from '../markdown/tables.js';
import type { Document } from './document.js';

export interface Criterion {
  /** Such as SC-01, where the author gave one. */
  label?: string;
  text: string;
  line: number;
}

const SCENARIO =
  /^[\s#*>-]*(?:scenario(?: outline| template)?|szenario|szenariogrundriss)(?: \d+)?\**\s?:\**\s*(.+)/i;
const STEP = /^[\s*>-]*(given|when|then|and|but|examples|angenommen|gegeben|wenn|dann|und|aber)\b/i;
const CHECKBOX = /^[\s>]*(?:(?:[-*+]|\d+[.)])\s*)?(?:\[[ xX]?\](?![(:])|[☐☑☒])\s*\S/;
/** Markdown's marks, and those that come along from a word processor. */
const LIST_ITEM =
  /^[\s>]*(?:(?:[-*+–—o]|\(?(?:\d+|[a-z])[.)])\s|[•◦▪‣·●○■✅\uF0B7]|\**[A-Z]{1,4}-?\d+\**[.:)])/u;
const WHEN_SHALL = /\b(WHEN|IF|WHILE|WHERE|WENN)\b.+\b(SHALL|MUSS|SOLL)\b|\bTHE SYSTEM SHALL\b/i;
const DEMAND = /^[^>].*\b(must|shall|should|muss|müssen|soll|sollen)\b/i;
const CRITERIA = /criteri|kriteri|acceptance|akzeptanz|abnahme|done when|^\W*ACs?\W*$/i;
const CHORES = /definition of done|\bdod\b|tasks|aufgaben|to-?do/i;
/** A line such as `**Acceptance criteria:**`, which stands for a heading. */
const LABEL =
  /^(?:(?:\*\*|__)([^*_]{1,40})(?:\*\*|__):?|(\p{L}[\p{L} ]{0,40}):|(acceptance criteria\s*$))(.*)/iu;
const PLACEHOLDER = /\{\{.*?\}\}|\b(TODO|TBD)\b|(?<![$\w/])\{\p{L}[\p{L} ,-]*\}|lorem ipsum/u;
const ID = /^[A-Z]{1,4}-?\d+\b/;

/**
 * Acceptance criteria as Gherkin scenarios, table rows, checklists or WHEN … SHALL … lines, and whatever else
 * stands in a section on criteria. To take a remark for a criterion fails a gate, and to miss one passes it wrongly.
 */
export function criteriaOf(document: Document): Criterion[] {
  const outline = asMeant(document);
  const isUnder = (line: Line, title: RegExp) =>
    headingsAbove(outline, line.number).some(
      (heading) => !isTitle(outline, heading) && title.test(heading.text),
    );

  const scenarios = [...outline.prose, ...outline.code].flatMap((line) => {
    const name = SCENARIO.exec(line.text)?.[1];
    return name ? [{ ...line, text: name }] : [];
  });
  const section = [
    ...[...outline.prose, ...outline.code].filter((line) => isUnder(line, CRITERIA)),
    ...linesAfterLabels(outline),
  ].sort((a, b) => a.number - b.number);
  const inSection = new Set(section.map(({ number }) => number));

  const tables = tablesIn(outline).filter(
    ({ columns, header }) => CRITERIA.test(columns.join(' ')) || inSection.has(header.line.number),
  );
  const rows = tables.flatMap((table) => table.rows.map(({ line }) => line));
  const stated = paragraphsOf(outline, outline.prose).filter(
    (line) => (CHECKBOX.test(line.text) && !isUnder(line, CHORES)) || WHEN_SHALL.test(line.text),
  );

  const isStep = ({ text, number }: Line) =>
    STEP.test(text) && scenarios.some((each) => each.number < number);
  const notRows = section.filter(({ text }) => !/^\s*\||^[\s|:-]+$/.test(text));
  const others = paragraphsOf(outline, notRows).filter((line) => !isStep(line));
  const listed = others.filter(({ text }) => LIST_ITEM.test(text) || CHECKBOX.test(text));
  const hasForm = listed.length + rows.length + scenarios.length > 0;
  const sentences = others.filter(({ text }) => !/:\W*$/.test(text) && (!hasForm || DEMAND.test(text)));

  const byLine = new Map(
    [...sentences, ...listed, ...stated, ...rows].map((line) => [line.number, statementOf(line)]),
  );
  for (const { number, text } of scenarios) byLine.set(number, plain(text));

  return [...byLine]
    .filter(([, text]) => saysSomething(text))
    .map(([line, text]) => ({ label: ID.exec(text)?.[0], text, line }))
    .sort((a, b) => a.line - b.line);
}

/** Our templates mark what to fill in as `{{…}}`; others use TODO, TBD or `{a phrase}`. */
export function hasTemplateText(text: string): boolean {
  return PLACEHOLDER.test(text.replace(/`[^`]*`/g, ''));
}

/** Pasted and exported text has no-break spaces and escaped list marks, and typed text has headings without a space. */
function asMeant({ text, outline }: Document): Outline {
  const meant = text
    .replaceAll('\u00A0', ' ')
    .replace(/^([ \t]*)\\(?=[-*+] )/gm, '$1')
    .replace(/\\\[([ xX])\\\]/g, '[$1]')
    .replace(/^(#{2,6})(?=\p{L})/gmu, '$1 ');
  return meant === text ? outline : outlineOf(meant);
}

/** "The mail starts with Hello {name}" is a criterion, and "SC-01 · {criterion}" is a blank. */
function saysSomething(text: string): boolean {
  const rest = text.replace(ID, '').replace(new RegExp(PLACEHOLDER, 'gu'), '');
  return /[\p{L}\p{N}]/u.test(rest) && !/^\W*(none|keine|n\/a)\W*$/i.test(rest);
}

function statementOf({ text }: Line): string {
  return statement(
    text.replace(/^[\s>]*(?:[•◦▪‣·●○■✅\uF0B7–—]|o\t|\(?[a-z]\)|[-*+](?=\[))/u, '').replace(/\[\]|[☐☑☒]/, ''),
  ).replace(/^\[[ xX]\]\s*/, '');
}

/** What follows a label, up to the next heading or the next label after a blank line. */
function linesAfterLabels({ prose }: Outline): Line[] {
  let isInside = false;

  return prose.flatMap((line, index) => {
    const [, bold, plainLabel, bare, rest = ''] = LABEL.exec(line.text) ?? [];
    const label = bold ?? plainLabel ?? bare;

    if (label && CRITERIA.test(label) && !WHEN_SHALL.test(label)) {
      isInside = true;
      return [{ ...line, text: rest }];
    }
    if (line.text.startsWith('#') || (label && !prose[index - 1]?.text.trim() && !SCENARIO.test(line.text)))
      isInside = false;
    return isInside ? [line] : [];
  });
}

/** The lines that hold words and are no headings, each joined with those that it wraps into. */
function paragraphsOf({ headings }: Outline, lines: readonly Line[]): Line[] {
  const headingLines = new Set(headings.map(({ line }) => line));
  const paragraphs: Line[] = [];
  let lastNumber = -1;

  for (const line of lines) {
    const { text, number } = line;
    if (!/[\p{L}\p{N}]/u.test(text) || headingLines.has(number)) continue;

    const previous = number === lastNumber + 1 ? paragraphs.at(-1) : undefined;
    const startsAnew = [LIST_ITEM, CHECKBOX, SCENARIO, /^\s*\|/].some((form) => form.test(text));
    const wraps = /^\s*\p{Ll}/u.test(text) || (/^\s/.test(text) && !STEP.test(text));

    if (previous && !startsAnew && wraps) previous.text += ` ${text.trim()}`;
    else paragraphs.push({ ...line });
    lastNumber = number;
  }
  return paragraphs;
}
