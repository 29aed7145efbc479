import { readFileSync, statSync } from 'node:fs';
import type { z } from 'zod';
import { FormicaryError } from '../base/errors.js';
import { check } from '../base/validate.js';

const MAX_BYTES = 256_000_000;

export function readText(file: string): string {
  const found = statSync(file, { throwIfNoEntry: false });

  if (!found?.isFile())
    throw new FormicaryError('file_missing', `There is no file ${file}.`, 'Check the path.');
  if (found.size > MAX_BYTES)
    throw new FormicaryError('too_large', `${file} is over 256 MB.`, 'Use a part of it.');
  return new TextDecoder().decode(readFileSync(file));
}

/** The lines of a file that are neither blank nor a `#` comment, each with its place. */
export function readLines(file: string): { text: string; place: string }[] {
  return readText(file)
    .split(/\r\n?|\n/)
    .map((text, index) => ({ text: text.trim(), place: `${file}:${index + 1}` }))
    .filter(({ text }) => text !== '' && !text.startsWith('#'));
}

export function readJsonLines<Schema extends z.ZodType>(file: string, schema: Schema): z.output<Schema>[] {
  return readLines(file).map(({ text, place }) => parseJson(text, schema, place));
}

export function parseJson<Schema extends z.ZodType>(
  text: string,
  schema: Schema,
  place: string,
): z.output<Schema> {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw new FormicaryError('invalid_input', `${place}: this is not JSON.`, 'Mend or remove it.');
  }

  const result = check(schema, value, 'it');
  if (result.ok) return result.value;
  throw new FormicaryError('invalid_input', `${place}: ${result.problem.cause}`, result.problem.remedy);
}
