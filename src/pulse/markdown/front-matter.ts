import { yaml } from '../../system/yaml.js';
import type { Field, Metadata } from './field.js';
import { keyOf, listIn } from './inline.js';
import type { Line } from './outline.js';

/** A key with plain words, or with a list of single words in brackets. */
const SIMPLE_LINE = /^([a-z][\w-]*: +)(\w(?:[\w ./-]*[\w.])?|\[(?:\w[\w.-]*(?:, \w[\w.-]*)*)?\])$/i;

/** Most front matter is so simple that it needs no YAML parser, the slowest step of reading a file. */
export function frontMatterOf(text: string, lines: Line[]): Metadata {
  const fields = lines.flatMap(simpleField);
  const isSimple = new Set(fields.map(({ key }) => key)).size === lines.length;
  return isSimple ? { fields } : parsedAsYaml(text, lines);
}

export function parsedAsYaml(text: string, lines: Line[]): Metadata {
  const [first] = lines;
  const last = lines.at(-1);
  if (!first || !last) return { fields: [] };

  const { isMap, isNode, isScalar, isSeq, parseDocument } = yaml();
  const source = text.slice(first.start, last.start + last.text.length).replace(/\r(?!\n)/g, '\n');
  const lineAt = (offset: number) =>
    lines.findLast(({ start }) => start <= first.start + offset)?.number ?? 1;
  const { contents, errors } = parseDocument(source, { prettyErrors: false, schema: 'failsafe' });

  const [error] = errors;
  if (error || !isMap(contents)) {
    const message = `The front matter is not YAML: ${error?.message ?? 'it holds no keys'}.`;
    return { fields: [], fault: { line: lineAt(error?.pos[0] ?? 0), message } };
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

/** A value as YAML, quoted or listed as the old one was. */
export function asYaml(value: string, { form }: Field, old: string): string {
  if (form === 'yaml-list') {
    const list = `[${listIn(value).map(inFlow).join(', ')}]`;
    return old.startsWith('-') ? `  ${list}` : list;
  }
  if (old.startsWith('"')) return JSON.stringify(value);
  if (old.startsWith("'")) return `'${value.replaceAll("'", "''")}'`;
  return yamlText(value);
}

export function yamlText(value: string): string {
  return yaml().stringify(value, { lineWidth: 0, blockQuote: false }).trimEnd();
}

/** Between brackets, a comma, bracket or brace would end a value that has no quotes. */
function inFlow(value: string): string {
  return /[,[\]{}]/.test(value) ? JSON.stringify(value) : yamlText(value);
}

function simpleField({ text, number, start }: Line): Field[] {
  const [, label, written] = SIMPLE_LINE.exec(text) ?? [];
  if (!label || !written) return [];

  const isList = written.startsWith('[');
  const value = isList ? written.slice(1, -1) : written;
  const span = { start: start + label.length, end: start + text.length };
  return [{ key: keyOf(label), value, line: number, ...span, form: isList ? 'yaml-list' : 'yaml' }];
}
