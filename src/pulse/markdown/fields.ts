import { isMap, isNode, isScalar, isSeq, parseDocument, stringify } from 'yaml';
import { keyOf, literal, plain } from './inline.js';
import { type Line, linesUnder, type Outline } from './outline.js';
import { insideMarks, type Span, type Splice } from './splice.js';
import { tablesIn } from './tables.js';

/** One piece of a file's metadata, in whichever form it is written. The span is its value's. */
export interface Field extends Span {
  key: string;
  value: string;
  line: number;
  form: 'yaml' | 'yaml-list' | 'text';
}

export interface Metadata {
  fields: Field[];
  fault?: { line: number; message: string };
}

const LABELLED =
  /^([\s>]*(?:[-*+]\s+)?[*_]{0,2}(\p{L}[\p{L} -]{0,30}?)[*_]{0,2}\s?:(?:[*_]{1,2}(?=\s|$)|\*\*)?\s*)(.*)$/u;
const METADATA_HEADING = /^\W*(meta|status|overview|summary|übersicht)/i;

/** Front matter comes first, then labelled lines and tables at the top, then a `## Status` section. */
export function metadataOf(text: string, outline: Outline): Metadata {
  const { fields, fault } = frontMatterFields(text, outline.frontMatter);
  const top = topOf(outline);

  return {
    fields: [
      ...fields,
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

function asYaml(value: string, { form }: Field, old: string): string {
  if (form === 'yaml-list') {
    const list = `[${value.split(/,\s*/).filter(Boolean).map(yamlText).join(', ')}]`;
    return old.startsWith('-') ? `  ${list}` : list;
  }
  if (old.startsWith('"')) return JSON.stringify(value);
  if (old.startsWith("'")) return `'${value.replaceAll("'", "''")}'`;
  return yamlText(value);
}

export function yamlText(value: string): string {
  return stringify(value, { lineWidth: 0, blockQuote: false }).trimEnd();
}

function frontMatterFields(text: string, lines: Line[]): Metadata {
  const [first] = lines;
  const last = lines.at(-1);
  if (!first || !last) return { fields: [] };

  const source = text.slice(first.start, last.start + last.text.length).replace(/\r(?!\n)/g, '\n');
  const lineAt = (offset: number) =>
    lines.findLast(({ start }) => start <= first.start + offset)?.number ?? 1;
  const { contents, errors } = parseDocument(source, { prettyErrors: false, schema: 'failsafe' });

  const [error] = errors;
  if (error || !isMap(contents)) {
    const message = `The front matter is not YAML: ${error?.message ?? 'it holds no keys'}.`;
    return { fields: lines.flatMap(labelledFields), fault: { line: lineAt(error?.pos[0] ?? 0), message } };
  }

  const fields = contents.items.flatMap(({ key, value }): Field[] => {
    if (!isScalar(key) || !isNode(value) || !value.range) return [];

    const [from, to] = value.range;
    const scalars = (isSeq(value) ? value.items : [value]).filter(isScalar);
    return [
      {
        key: keyOf(String(key.value)),
        value: scalars.map((scalar) => String(scalar).trim()).join(', '),
        line: lineAt(key.range?.[0] ?? from),
        start: first.start + from,
        end: first.start + from + source.slice(from, to).trimEnd().length,
        form: isSeq(value) ? 'yaml-list' : 'yaml',
      },
    ];
  });
  return { fields };
}

/** The lines before the first section of the text proper. */
function topOf({ headings, prose }: Outline): Line[] {
  const body = headings.slice(1).find(({ text }) => !METADATA_HEADING.test(text));
  return body ? prose.filter(({ number }) => number < body.line) : prose;
}

/** `Status: x`, bold or quoted or listed, and several on a line with bars between them. */
function labelledFields({ text, number, start }: Line): Field[] {
  let from = start;

  return text.split(/(?<!\\)[|·](?=\s*[*_]{0,2}\p{L}[\p{L} -]*[*_]{0,2}:)/u).flatMap((part): Field[] => {
    const [, label = '', name, rest = ''] = LABELLED.exec(part.replace(/^#+(?=\s)/, blank)) ?? [];
    const isBoldThroughout = /^[^*]*\*\*[^*]*$/.test(label);
    const value = rest.trimEnd().replace(isBoldThroughout ? /\*\*$/ : /\s\\$/, '');
    const at = from + label.length;
    from += part.length + 1;

    if (!name) return [];
    return [
      {
        key: keyOf(name),
        value: plain(value),
        line: number,
        start: at,
        end: at + value.length,
        form: 'text',
      },
    ];
  });
}

function blank(text: string): string {
  return ' '.repeat(text.length);
}

/** A two-column table of keys and values. */
function tableFields(outline: Outline): Field[] {
  const rows = tablesIn(outline)
    .filter(({ columns }) => columns.length === 2)
    .flatMap(({ header, rows }) => [header, ...rows]);

  return rows.flatMap(({ cells: [key, value], line }): Field[] => {
    if (!key || !value) return [];
    return [{ ...value, key: keyOf(key.text), value: plain(value.text), line: line.number, form: 'text' }];
  });
}

function statusSection(outline: Outline): Field[] {
  const [line] = linesUnder(outline, /^\W*status\W*$/i);
  if (!line) return [];

  const value = line.text.replace(/^[\s>]*(?:[-*+]\s+)?/, '');
  const start = line.start + line.text.length - value.length;
  const end = start + value.trimEnd().length;
  return [{ key: 'status', value: plain(value), line: line.number, start, end, form: 'text' }];
}
