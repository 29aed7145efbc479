import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import type { Git } from '../../system/git.js';

export function commitAt(git: Git, ref: string): Promise<string | undefined> {
  return git.ask('rev-parse', '--verify', '--quiet', `${ref}^{commit}`);
}

/** A renamed file counts under both names. `selection` is what follows the commits in `git diff`. */
export async function changedFiles(
  git: Git,
  from: string,
  to: string,
  ...selection: string[]
): Promise<string[]> {
  const names = await git.run(['diff', '--name-only', '--no-renames', '-z', from, to, ...selection]);
  return names.split('\0').filter(Boolean);
}

export function diffOf(git: Git, from: string, to: string): Promise<string> {
  return git.run(['diff', '--no-color', '--no-ext-diff', '--no-textconv', '--no-relative', from, to]);
}

/**
 * The tree of what a folder holds now, less what git ignores. It uses an index of its own, so nothing that an
 * agent staged, committed or left locked plays a part. Paths in `unchanged` stay as `base` has them.
 */
export async function treeOf(
  git: Git,
  folder: string,
  base: string,
  unchanged: readonly string[],
): Promise<string> {
  const env = {
    GIT_DIR: await git.run(['rev-parse', '--absolute-git-dir']),
    GIT_WORK_TREE: folder,
    GIT_INDEX_FILE: `${folder}.${randomUUID()}.index`,
  };
  const run = (...args: string[]) => git.run(['-C', folder, '--literal-pathspecs', ...args], { env });

  try {
    await run('read-tree', base);
    await run('add', '--all');
    if (unchanged.length > 0) await run('reset', '--quiet', base, '--', ...unchanged);
    return await run('write-tree');
  } finally {
    rmSync(env.GIT_INDEX_FILE, { force: true });
  }
}

export async function commitUnder(
  git: Git,
  ref: string,
  { tree, parent, message }: { tree: string; parent: string; message: string },
): Promise<string> {
  const commit = await git.run(['commit-tree', tree, '-p', parent], {
    input: `${message.replaceAll('\0', '')}\n`,
  });
  await git.run(['update-ref', ref, commit]);
  return commit;
}
