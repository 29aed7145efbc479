import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { relative } from 'node:path';
import type { Document } from 'yaml';
import { z } from 'zod';
import { FormicaryError, messageOf } from '../base/errors.js';
import { check } from '../base/validate.js';
import type { Project } from './locate.js';
import { yaml } from './yaml.js';

const MAX_BYTES = 1_000_000;

/** Reads a YAML file that a person wrote. Any mistake is reported with file, line and remedy. */
export function readYamlFile<Schema extends z.ZodType>(file: string, schema: Schema): z.output<Schema> {
  const shown = relative(process.cwd(), file);
  const refuse = (line: number, cause: string, remedy: string) =>
    new FormicaryError('invalid_settings', `${shown}:${line}: ${cause}`, remedy, { file, line });

  if (!existsSync(file)) {
    throw new FormicaryError('file_missing', `${shown} does not exist.`, 'Check the path.', { file });
  }
  if (statSync(file).size > MAX_BYTES) throw refuse(1, 'the file is over 1 MB.', 'Shorten it.');

  const bytes = readFileSync(file);
  const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
  if (!isUtf8(bytes) || text.includes('\0')) {
    const line = text.split('\n').findIndex((each) => each.includes('\uFFFD') || each.includes('\0')) + 1;
    throw refuse(line, 'this is not UTF-8 text.', 'Save the file as UTF-8.');
  }

  const { LineCounter, parseDocument } = yaml();
  const lines = new LineCounter();
  const document = parseDocument(text, { lineCounter: lines, prettyErrors: false, merge: true });

  const tagged = findTagged(document);
  if (tagged !== undefined) {
    const cause = 'YAML takes a leading ! for a tag, and drops it.';
    throw refuse(lines.linePos(tagged).line, cause, 'Put the whole value in quotes.');
  }

  const [syntax] = document.errors;
  if (syntax) throw refuse(lines.linePos(syntax.pos[0]).line, `${syntax.message}.`, 'Mend the YAML there.');

  keepSpellings(document);

  let content: unknown;
  try {
    content = document.toJS({ reviver: (key, value) => (value === null && key !== '' ? undefined : value) });
  } catch (error) {
    throw refuse(1, `${messageOf(error)}.`, 'Mend the anchors and aliases.');
  }

  const result = check(schema, content ?? {}, 'the file');
  if (result.ok) return result.value;

  const { path, cause, remedy } = result.problem;
  throw refuse(lines.linePos(offsetOf(document, path)).line, cause, remedy);
}

/** One part's section of the settings file. A missing file or section gives the section's defaults. */
export function readSection<Schema extends z.ZodType>(
  { settingsFile }: Project,
  name: string,
  schema: Schema,
): z.output<Schema> {
  if (!existsSync(settingsFile)) return schema.parse({});

  const file = z.object({ [name]: z.prefault(schema as z.ZodType, {}) });
  return readYamlFile(settingsFile, file)[name] as z.output<Schema>;
}

/** Where a value starts with a single `!`, as a negated condition or pattern does. */
function findTagged(document: Document): number | undefined {
  let offset: number | undefined;

  yaml().visit(document, {
    Node(_, { tag, range }) {
      if (tag?.startsWith('!')) offset ??= range?.[0];
    },
  });
  return offset;
}

/** A list may be a command line, in which `3.10` is not `3.1`, nor `007` `7`. */
function keepSpellings(document: Document): void {
  yaml().visit(document, {
    Scalar(key, scalar) {
      const { value, source } = scalar;
      const isRespelled = value !== null && typeof value !== 'string' && String(value) !== source;
      if (typeof key === 'number' && isRespelled) scalar.value = source;
    },
  });
}

/** Where `path` is written, or its nearest parent if it is missing. */
function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  if (path.length === 0) return 0;

  const { isMap, isNode, isScalar } = yaml();
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);

  return isNode(node) && node.range ? node.range[0] : offsetOf(document, path.slice(0, -1));
}
