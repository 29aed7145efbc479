import { randomUUID } from 'node:crypto';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Git } from '../../system/git.js';
import { CONTEXT_PATHS, type Overlay } from '../artifacts/tree.js';
import { isAttempt, type MainBranch, type Tips } from './main-branch.js';

/** A file as the checkout's branch got it from main, and as main has it now. Undefined where there is none. */
interface Versions {
  file: string;
  base?: string;
  main?: string;
}

/** The context files that main has changed and the checkout has not pulled, with the checkout's own edits kept. */
export async function newerFiles(branch: MainBranch, { main, head }: Tips, root: string): Promise<Overlay> {
  const { git } = branch;
  const here = head?.commit ?? (await git?.ask('rev-parse', '--verify', '--quiet', 'HEAD'));
  if (!git || !main || !here || here === main.commit) return new Map();

  // What was committed on an attempt's branch is no edit of the person's.
  const range = `${here}${isAttempt(head?.branch) ? '..' : '...'}${main.commit}`;
  const changed = await branch.remembered('files', range, () => versionsIn(git, range));

  const overlay = new Map<string, string | undefined>();
  for (const versions of changed) {
    const path = join(root, versions.file);
    const own = existsSync(path) ? normalised(readFileSync(path, 'utf8')) : undefined;
    overlay.set(versions.file, await combined(branch, versions, own));
  }
  return overlay;
}

async function combined(branch: MainBranch, { file, base, main }: Versions, own: string | undefined) {
  if (own === base || own === main || own === undefined) return main;
  if (main === undefined) return own;
  if (!/\.md$/i.test(file)) return main;

  const texts = [main, base ?? '', own] as const;
  return branch.remembered(`merge ${file}`, texts.join('\0'), () => merged(...texts));
}

/** Where both changed the same place, it holds main's lines and then the checkout's, but none that either removed. */
async function merged(main: string, base: string, own: string): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), 'pulse-'));
  try {
    for (const [name, text] of Object.entries({ main, base, own }))
      writeFileSync(join(folder, name), `${text}\n`);
    const union = await new Git(folder).run(['merge-file', '--stdout', '--union', 'main', 'base', 'own']);

    const [inMain, inOwn] = [new Set(main.split('\n')), new Set(own.split('\n'))];
    const removed = new Set(base.split('\n').filter((line) => !inMain.has(line) || !inOwn.has(line)));
    return union
      .split('\n')
      .filter((line) => !removed.has(line))
      .join('\n');
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function versionsIn(git: Git, range: string): Promise<Versions[]> {
  const paths = CONTEXT_PATHS.map((path) => `:(icase)${path}`);
  const raw = await git.ask(
    'diff',
    '--raw',
    '-z',
    '--no-abbrev',
    '--no-renames',
    '--relative',
    range,
    '--',
    ...paths,
  );

  const changes = [...(raw ?? '').matchAll(/:\d+ \d+ (\w+) (\w+) \w+\0([^\0]+)/g)]
    .map(([, base = '', main = '', file = '']) => ({ file, base, main }))
    .filter(({ file }) => /\.md$|\/\.pulse\.json$/i.test(file));
  const texts = await blobs(
    git,
    changes.flatMap(({ base, main }) => [base, main]),
  );

  return changes.map(({ file, base, main }) => ({ file, base: texts.get(base), main: texts.get(main) }));
}

async function blobs(git: Git, names: string[]): Promise<Map<string, string>> {
  const wanted = names.filter((name) => /[^0]/.test(name));
  if (wanted.length === 0) return new Map();

  const mark = randomUUID();
  const output = await git.run(['cat-file', `--batch=${mark}`], { input: `${wanted.join('\n')}\n` });
  const texts = output.split(mark).slice(1);
  return new Map(wanted.map((name, index) => [name, normalised(texts[index]?.slice(1) ?? '')]));
}

/** Git may change line ends between a commit and the checkout. */
function normalised(text: string): string {
  return text.replaceAll('\r\n', '\n').trimEnd();
}
