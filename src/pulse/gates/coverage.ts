import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Criterion, criteriaOf } from '../artifacts/criteria.js';
import type { Entry } from '../work/entries.js';
import type { Problem } from './condition.js';

const DEFERRED = /\b(deferred|zurückgestellt)\b\W+\p{L}/iu;
const TEST_PATH = /(^|[/._-])(tests?|specs?|e2e)([/._-]|$)|\.feature$|Tests?\.\w+$|\.rs$/i;
const NO_TESTS = /^_devprocess|node_modules|\.md$/i;
const MAX_TEST_BYTES = 5_000_000;

/** The criteria that no test names. `files` lists those under `root`, and is called only if there are criteria. */
export async function uncovered(
  entries: readonly Entry[],
  root: string,
  files: () => string[] | Promise<string[]> = () => filesUnder(root),
): Promise<Problem[]> {
  const unreadable = entries.flatMap(({ document }) =>
    document?.fault ? [{ file: document.file, ...document.fault }] : [],
  );
  const wanted = entries.flatMap(({ id, document }) =>
    (document ? criteriaOf(document) : [])
      .filter(({ text }) => !DEFERRED.test(text))
      .map((criterion) => ({ id, file: document?.file, ...criterion })),
  );
  const tests = wanted.length ? testTexts(root, await files()) : [];

  const untested = wanted
    .filter((criterion) => !tests.some((text) => covers(text, criterion.id, criterion)))
    .map(({ id, file, label, text, line }) => {
      const how = label ? `Name ${id} and ${label} in a test` : 'Give a test these words as its title';
      return { message: `No test covers "${text}". ${how}, or add "deferred: <reason>".`, file, line };
    });
  return [...unreadable, ...untested];
}

/** It follows no link and runs no git, so the folder may be one that an agent has written. */
function filesUnder(root: string, folder = ''): string[] {
  return readdirSync(join(root, folder), { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')
    .flatMap((entry) => {
      if (entry.isDirectory()) return filesUnder(root, `${folder}${entry.name}/`);
      return entry.isFile() ? [folder + entry.name] : [];
    });
}

function testTexts(root: string, files: readonly string[]): string[] {
  return files
    .filter((file) => TEST_PATH.test(file) && !NO_TESTS.test(file))
    .flatMap((file) => {
      const stats = statSync(join(root, file), { throwIfNoEntry: false });
      if (!stats?.isFile() || stats.size > MAX_TEST_BYTES) return [];

      // Rust keeps tests in the file that they test.
      const text = readFileSync(join(root, file), 'utf8');
      return file.endsWith('.rs') && !/#\[[\w:]*test\b/.test(text) ? [] : [wordsOf(`${file} ${text}`)];
    });
}

function covers(test: string, id: string, { label, text }: Criterion): boolean {
  const has = (words: string) => test.includes(wordsOf(words));
  return has(text) || (label !== undefined && has(label) && has(id));
}

/** A test's name may spell a sentence with underscores. */
function wordsOf(text: string): string {
  return ` ${text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim()} `;
}
