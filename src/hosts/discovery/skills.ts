import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parse } from 'yaml';
import { FormicaryError } from '../../base/errors.js';
import type { Capability } from '../../trails/trails.js';
import { NAME } from '../capabilities.js';

const MAX_BYTES = 1_000_000;
const MAX_DESCRIPTION = 1024;
const FRONT_MATTER = /^\s*---[ \t]*\r?\n(.*?)\r?\n---/s;

/** The SKILL.md of each folder directly inside `folder`. */
export function skillFilesIn(folder: string): string[] {
  return namesIn(folder).flatMap((skill) =>
    namesIn(join(folder, skill))
      .filter((name) => name.toLowerCase() === 'skill.md')
      .map((name) => join(folder, skill, name)),
  );
}

/** Undefined for a skill that only its user may invoke. */
export function readSkill(file: string): Capability | undefined {
  const refuse = (cause: string, remedy: string) =>
    new FormicaryError('invalid_skill', `${file}: ${cause}.`, remedy, { file });
  if (statSync(file).size > MAX_BYTES) throw refuse('the file is over 1 MB', 'Shorten it.');

  const header = FRONT_MATTER.exec(new TextDecoder().decode(readFileSync(file)))?.[1] ?? '';
  const { name = basename(dirname(file)), description, ...rest } = fieldsIn(header);

  if (typeof name !== 'string' || !NAME.test(name)) {
    throw refuse('the name is not valid', 'Use letters, digits and hyphens.');
  }
  if (typeof description !== 'string' || description.trim() === '') {
    throw refuse('there is no description', 'Add one to the front matter, between two lines of ---.');
  }
  if (rest['disable-model-invocation'] === true) return undefined;

  return { id: `skill:${name}`, kind: 'skill', description: description.trim().slice(0, MAX_DESCRIPTION) };
}

function fieldsIn(header: string): Record<string, unknown> {
  try {
    return Object(parse(header, { logLevel: 'error' }));
  } catch {
    // Hosts accept `description: Use when: …`, which is not YAML, so many skills are written that way.
    const lines = [...header.matchAll(/^([\w-]+):[ \t]*(.*)/gm)];
    return Object.fromEntries(
      lines.map(([, key, value = '']) => [key, value.trim() === 'true' || value.trim()]),
    );
  }
}

function namesIn(folder: string): string[] {
  return existsSync(folder) && statSync(folder).isDirectory() ? readdirSync(folder).sort() : [];
}
