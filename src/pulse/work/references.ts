import { basename, join, relative } from 'node:path';
import type { Git } from '../../system/git.js';
import { Document } from '../artifacts/document.js';
import { editFile } from '../artifacts/files.js';
import { withIdsReplaced } from '../artifacts/ids.js';
import type { Tree } from '../artifacts/tree.js';
import { type Line, linesOf, linesOutsideCode, outlineOf } from '../markdown/outline.js';
import { withLinesChanged } from '../markdown/splice.js';
import type { Workspace } from '../workspace.js';
import type { Collision } from './collisions.js';

export interface Place {
  file: string;
  line: number;
}

type Meaning = 'mover' | 'keeper' | 'unclear';

/** Rewrites the mentions that mean the item which moves, in the shared context and in the code. */
export async function rewriteReferences(
  workspace: Workspace,
  tree: Tree,
  collision: Collision,
  target: { to: string; file?: string },
): Promise<{ rewritten: Place[]; unclear: Place[] }> {
  const oldName = collision.document && basename(collision.document.file);
  const keptName = collision.keeper && basename(collision.keeper.file);
  const rewrite = (text: string) => {
    const relinked = oldName && target.file ? text.replaceAll(oldName, basename(target.file)) : text;
    return withIdsReplaced(relinked, new Map([[collision.id, target.to]]));
  };

  const rewritten: Place[] = [];
  const unclear: Place[] = [];

  for (const [file, text] of await textsToSearch(workspace, tree, collision)) {
    const path = join(tree.root, file);
    const numbers = new Set<number>();

    for (const line of linesToSearch(file, text).filter((each) => rewrite(each.text) !== each.text)) {
      const isLinked = (name?: string) => name !== undefined && line.text.includes(name);
      const isOwn = path === collision.document?.path || collision.isOnlyHolder;
      const meaning = isLinked(keptName)
        ? 'keeper'
        : isOwn || isLinked(oldName)
          ? 'mover'
          : await meaningOf(workspace.contextGit, path, line, collision);

      if (meaning === 'mover') numbers.add(line.number);
      if (meaning !== 'keeper') (meaning === 'mover' ? rewritten : unclear).push({ file, line: line.number });
    }
    if (numbers.size > 0) await editFile(path, (current) => withLinesChanged(current, numbers, rewrite));
  }
  return { rewritten, unclear };
}

/** The handoff log is history, and the backlog is edited only where a row itself moves. */
async function textsToSearch(
  { git, contextGit }: Workspace,
  tree: Tree,
  collision: Collision,
): Promise<[string, string][]> {
  const grep = [
    'grep',
    '--untracked',
    '-I',
    '-l',
    '-F',
    '-e',
    collision.id,
    '--',
    '.',
    ':(exclude,icase)_devprocess',
  ];
  const inCode = git === contextGit ? ((await git?.lines(...grep)) ?? []) : [];
  const known = new Set(tree.documents.map(({ file }) => file));
  const others = inCode
    .filter((file) => !known.has(file))
    .map((file) => new Document(tree.root, file, 'other'));

  return [...tree.documents, ...others]
    .filter(({ kind, file }) => kind !== 'handoffs' && file !== collision.keeper?.file)
    .filter(({ kind }) => kind !== 'backlog' || collision.isOnlyHolder)
    .map(({ file, text }) => [file, text]);
}

function linesToSearch(file: string, text: string): Line[] {
  return /\.md$/i.test(file) ? linesOutsideCode(outlineOf(text)) : linesOf(text);
}

/** A line means the item that its author could see: git tells which of the two files existed when it was written. */
async function meaningOf(
  git: Git | undefined,
  path: string,
  { number }: Line,
  { document, keeper }: Collision,
): Promise<Meaning> {
  if (!git || !document) return 'unclear';

  const existsAt = async (commit: string, file?: string) =>
    file !== undefined &&
    (await git.attempt(['cat-file', '-e', `${commit}:./${relative(git.folder, file)}`])).ok;

  const blame = await git.ask('blame', '--porcelain', `-L${number},${number}`, '--', path);
  const commit = /^(?!0+ )\w+/.exec(blame ?? '')?.[0];
  if (commit && !(await existsAt(commit, document.path))) return 'keeper';

  const sawKeeper = commit ? await existsAt(commit, keeper?.path) : keeper !== undefined;
  const cameWithMover = !(await existsAt(commit ? `${commit}^` : 'HEAD', document.path));
  const cameWithKeeper = !(await existsAt(commit ? `${commit}^` : 'HEAD', keeper?.path));
  return !sawKeeper || (cameWithMover && !cameWithKeeper) ? 'mover' : 'unclear';
}
