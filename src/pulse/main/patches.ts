import type { Git } from '../../system/git.js';
import { fingerprint } from '../artifacts/files.js';
import type { FileChange } from '../journal/events.js';

/** Enough to tell one change from another, and little enough for the journal. */
const MOST_FILES = 20;

/** No setting of the user's may alter a patch, and nothing around a change is part of it. */
const BARE_PATCH = [
  '--patch',
  '--unified=0',
  '--full-index',
  '--no-prefix',
  '--no-relative',
  '--no-renames',
  '--no-color',
  '--no-ext-diff',
  '--no-textconv',
  '--diff-algorithm=myers',
];

export interface Patch {
  sha: string;
  files: FileChange[];
}

/** What `commit` changes since it left `base`, in a form by which any clone knows the change without having it. */
export async function changeOf(git: Git, base: string, commit: string): Promise<FileChange[]> {
  const work = [':/', ':(exclude,icase)_devprocess'];
  const patch = await git.ask('diff', ...BARE_PATCH, `${base}...${commit}`, '--', ...work);
  return filesIn(patch ?? '').slice(0, MOST_FILES);
}

/** What each step of main did to `paths`, oldest first. A merge is one step. */
export async function patchesOf(git: Git, range: string[], paths: string[]): Promise<Patch[]> {
  if (paths.length === 0) return [];

  const log = await git.run(
    ['log', '--reverse', '--first-parent', '-m', '--format=%x00%H', ...BARE_PATCH, ...range, '--stdin'],
    { input: ['--', ...paths.map((path) => `:(top,literal)${path}`), ''].join('\n') },
  );
  return log
    .split('\0')
    .slice(1)
    .map((entry) => ({ sha: entry.slice(0, entry.indexOf('\n')), files: filesIn(entry) }));
}

/** The commits at which main came to hold all of `change`: each file with the same edit, or the same content. */
export function copiesOf(change: readonly FileChange[], patches: readonly Patch[]): string[] {
  const wanted = new Map(change.map((file) => [file.path, file]));
  const held = new Set<string>();

  return patches.flatMap(({ sha, files }) => {
    for (const { path, edit, blob } of files) {
      const own = wanted.get(path);
      if (own && (own.edit === edit || own.blob === blob)) held.add(path);
      else held.delete(path);
    }
    if (held.size === 0 || held.size < wanted.size) return [];

    held.clear();
    return [sha];
  });
}

/** A file whose name git quotes, or whose mode alone changes, is left out. */
function filesIn(patch: string): FileChange[] {
  return patch
    .split(/^diff --git /m)
    .slice(1)
    .flatMap((part) => {
      const names = part.slice(0, part.indexOf('\n'));
      const blob = /^index \w+\.\.(\w{12})/m.exec(part)?.[1];
      if (!blob || names.startsWith('"')) return [];

      const hunks = part.indexOf('\n@@');
      const lines = hunks < 0 ? [blob] : (part.slice(hunks).match(/^[-+].*/gm) ?? []);
      const edit = fingerprint(lines.map((line) => line.trimEnd()).join('\n'));
      return [{ path: names.slice(0, names.length / 2), edit, blob }];
    });
}
