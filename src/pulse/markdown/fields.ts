import type { Field, Metadata } from './field.js';
import { asYaml, frontMatterOf } from './front-matter.js';
import { keyOf, literal, plain } from './inline.js';
import { blank, type Line, linesUnder, type Outline } from './outline.js';
import { insideMarks, type Splice } from './splice.js';
import { type Cell, tablesIn } from './tables.js';

const LABELLED =
  /^([\s>]*(?:[-*+]\s+)?[*_]{0,2}(\p{L}[\p{L} -]{0,30}?)[*_]{0,2}\s?:(?:[*_]{1,2}(?=\s|$)|\*\*)?\s*)(.*)$/u;
const METADATA_HEADING = /^\W*(meta|status|overview|summary|übersicht)/i;

/** Front matter comes first, then labelled lines and tables at the top, then a `## Status` section. */
export function metadataOf(text: string, outline: Outline): Metadata {
  const { fields, fault } = frontMatterOf(text, outline.frontMatter);
  const top = topOf(outline);

  return {
    fields: [
      // Front matter that is not YAML can still be read line by line.
      ...(fault ? outline.frontMatter.flatMap(labelledFields) : fields),
      ...top.flatMap(labelledFields),
      ...tableFields({ ...outline, prose: top }),
      ...statusSection(outline),
      ...outline.prose.filter((line) => /^#+\s+status\s?:/i.test(line.text)).flatMap(labelledFields),
    ],
    fault,
  };
}

/** Replaces a field's value in the field's own form. */
export function writeField(text: string, field: Field, value: string): Splice {
  const old = text.slice(field.start, field.end);
  const gap = old === '' && !/\s/.test(text[field.start - 1] ?? '') ? ' ' : '';
  if (field.form === 'text') return { ...insideMarks({ ...field, text: old }), text: gap + literal(value) };

  const beforeComment = text[field.end] === '#' ? ' ' : '';
  return { start: field.start, end: field.end, text: gap + asYaml(value, field, old) + beforeComment };
}

/** The lines before the first section of the text proper. */
function topOf({ headings, prose }: Outline): Line[] {
  const body = headings.slice(1).find(({ text }) => !METADATA_HEADING.test(text));
  return body ? prose.filter(({ number }) => number < body.line) : prose;
}

/** `Status: x`, bold or quoted or listed, and several on a line with bars between them. */
function labelledFields({ text, number, start }: Line): Field[] {
  if (!text.includes(':')) return [];

  let from = start;

  return text.split(/(?<!\\)[|·](?=\s*[*_]{0,2}\p{L}[\p{L} -]*[*_]{0,2}:)/u).flatMap((part): Field[] => {
    const [, label = '', name, rest = ''] = LABELLED.exec(part.replace(/^#+(?=\s)/, blank)) ?? [];
    const isBoldThroughout = /^[^*]*\*\*[^*]*$/.test(label);
    const value = rest.trimEnd().replace(isBoldThroughout ? /\*\*$/ : /\s\\$/, '');
    const at = from + label.length;
    from += part.length + 1;

    if (!name) return [];
    return [textField(name, { text: value, start: at, end: at + value.length }, number)];
  });
}

/** A two-column table of keys and values. */
function tableFields(outline: Outline): Field[] {
  const rows = tablesIn(outline)
    .filter(({ columns }) => columns.length === 2)
    .flatMap(({ header, rows }) => [header, ...rows]);

  return rows.flatMap(({ cells: [key, value], line }): Field[] => {
    if (!key || !value) return [];
    return [textField(key.text, value, line.number)];
  });
}

function statusSection(outline: Outline): Field[] {
  const [line] = linesUnder(outline, /^\W*status\W*$/i);
  if (!line) return [];

  const value = line.text.replace(/^[\s>]*(?:[-*+]\s+)?/, '');
  const start = line.start + line.text.length - value.length;
  const end = start + value.trimEnd().length;
  return [textField('status', { text: value, start, end }, line.number)];
}

function textField(name: string, { text, start, end }: Cell, line: number): Field {
  return { key: keyOf(name), value: plain(text), line, start, end, form: 'text' };
}
