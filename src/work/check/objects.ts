import { randomUUID } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Git } from '../../system/git.js';
import type { Subject } from './findings.js';

/** A file as a commit has it. */
export interface Entry {
  mode: string;
  id: string;
}

/** A path from the top of the repository. A renamed file is one deletion and one addition. */
export interface ChangedFile {
  path: string;
  before: Entry | undefined;
  after: Entry | undefined;
}

/** What a path is to hold: a stored file, a new text, or nothing. */
export type Content = Entry | { mode: string; text: string } | undefined;
export type Edits = ReadonlyMap<string, Content>;

export async function changedFiles({ git, base, commit }: Subject): Promise<ChangedFile[]> {
  const raw = await git.run(['diff-tree', '-r', '-z', '--no-renames', '--no-abbrev', base, commit]);
  const entry = (mode = '', id = '') => (mode === '000000' ? undefined : { mode, id });

  return [...raw.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0/g)].map(
    ([, oldMode, newMode, oldId, newId, path = '']) => ({
      path,
      before: entry(oldMode, oldId),
      after: entry(newMode, newId),
    }),
  );
}

export async function filesIn(git: Git, commit: string): Promise<Map<string, Entry>> {
  const listing = await git.run(['ls-tree', '-r', '-z', '--full-tree', commit]);
  const rows = [...listing.matchAll(/(\d+) blob (\w+)\t([^\0]+)\0/g)];
  return new Map(rows.map(([, mode = '', id = '', path = '']) => [path, { mode, id }]));
}

/** The texts of blobs, named by id or as `commit:path`, with one process. What is no blob is left out. */
export async function readTexts(git: Git, names: readonly string[]): Promise<Map<string, string>> {
  const wanted = [...new Set(names)].filter((name) => !name.includes('\n'));
  if (wanted.length === 0) return new Map();

  // Git gives sizes in bytes, so its answer about a name that cannot exist marks where each text ends.
  const end = randomUUID();
  const input = wanted.map((name) => `${name}\n${end}\n`).join('');
  const answers = (await git.run(['cat-file', '--batch'], { input })).split(
    new RegExp(`\n${end} missing\n?`),
  );

  return new Map(
    wanted.flatMap((name, place) => {
      const text = /^\w+ blob \d+\n([\s\S]*)/.exec(answers[place] ?? '')?.[1];
      return text === undefined ? [] : [[name, text]];
    }),
  );
}

/** The same edits give the same commit, whoever runs the check and whenever. */
const AUTHOR = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'Formicary'],
    [`GIT_${role}_EMAIL`, 'check@formicary.invalid'],
    [`GIT_${role}_DATE`, '2000-01-01T00:00:00Z'],
  ]),
);

/** With these, an index of our own writes nothing into the repository and runs nothing of it. */
const PLAIN_INDEX = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.splitIndex=false',
  'core.sparseCheckout=false',
].flatMap((setting) => ['-c', setting]);

/** A commit on top of `parent` with these edits. It writes objects only: no ref, and no file of a checkout. */
export async function commitWith(git: Git, parent: string, edits: Edits): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'formicary-check-'));
  const env = { ...AUTHOR, GIT_INDEX_FILE: join(folder, 'index') };
  const run = (args: string[], input = '') => git.run([...PLAIN_INDEX, ...args], { env, input });

  try {
    const drafts: string[] = [];
    for (const content of edits.values()) {
      if (!content || 'id' in content) continue;
      const draft = join(folder, String(drafts.length));
      await writeFile(draft, content.text);
      drafts.push(draft);
    }
    const store = ['hash-object', '-w', '--no-filters', '--stdin-paths'];
    const ids = drafts.length > 0 ? (await run(store, drafts.join('\n'))).split('\n') : [];

    const rows = [...edits].map(([path, content]) => {
      if (!content) return `0 ${'0'.repeat(parent.length)}\t${path}\0`;
      return `${content.mode} ${'id' in content ? content.id : ids.shift()}\t${path}\0`;
    });

    await run(['read-tree', parent]);
    await run(['update-index', '--add', '--replace', '-z', '--index-info'], rows.join(''));
    const tree = await run(['write-tree']);
    return await run(['commit-tree', '--no-gpg-sign', '-p', parent, tree], 'A variant for the check\n');
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
