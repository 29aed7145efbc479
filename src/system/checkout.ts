import { randomUUID } from 'node:crypto';
import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { FormicaryError } from '../base/errors.js';
import { Git } from './git.js';

/** A person's sparse checkout, hooks and caches are for their own folder. */
const PLAIN = Object.entries({
  'core.sparseCheckout': 'false',
  'index.sparse': 'false',
  'core.splitIndex': 'false',
  'core.fsmonitor': 'false',
  'core.untrackedCache': 'false',
  'core.ignoreStat': 'false',
  'core.hooksPath': '/dev/null',
  'submodule.recurse': 'false',
}).flatMap(([key, value]) => ['-c', `${key}=${value}`]);

const GITLINK = /^160000 [\da-f]+ \d\t/;

/** Where a project lies in its repository. */
export interface GitPlace {
  /** At the top of the checkout. */
  git: Git;
  /** The folder of objects and refs, which all worktrees share. */
  gitDir: string;
  /** The project's folder from the top, with a closing slash, or empty. */
  prefix: string;
  objectFormat: string;
}

export async function gitPlaceOf(root: string): Promise<GitPlace> {
  const asked = ['--show-toplevel', '--git-common-dir', '--show-object-format', '--show-prefix'];
  const [top, gitDir, objectFormat = '', prefix = ''] = await new Git(root).lines(
    'rev-parse',
    '--path-format=absolute',
    ...asked,
  );
  if (top && gitDir) return { git: new Git(top), gitDir, prefix, objectFormat };

  const cause = `${root} is not in a git repository, and work is done on branches.`;
  throw new FormicaryError('no_repository', cause, 'Run git init, and commit.');
}

/**
 * A folder seen through the project's git directory, with an index of its own beside it. A `.git` in the folder is
 * never read, so nothing that a program has staged, committed or configured there plays a part.
 */
export class Checkout {
  readonly folder: string;
  readonly index: string;
  readonly #gitDir: string;

  constructor(gitDir: string, folder: string, index = `${folder}.index`) {
    this.#gitDir = gitDir;
    this.folder = folder;
    this.index = index;
  }

  run(...args: string[]): Promise<string> {
    return new Git(this.folder).run([...PLAIN, ...args], { env: this.#env });
  }

  attempt(args: string[], env: Record<string, string>): ReturnType<Git['attempt']> {
    return new Git(this.folder).attempt([...PLAIN, ...args], { env: { ...this.#env, ...env } });
  }

  async list(...args: string[]): Promise<string[]> {
    return (await this.run('ls-files', '-z', ...args)).split('\0').filter(Boolean);
  }

  /** Makes the folder hold the files of a commit or a tree. What git ignores stays. */
  async fill(files: string): Promise<void> {
    await this.run('read-tree', '-u', '--reset', files);
  }

  /**
   * Puts all that git does not ignore in the index. A repository within the folder counts as plain files. The folders
   * of submodules are left as they were, and returned.
   */
  async stage(): Promise<string[]> {
    const hidden = new Map<string, string>();

    try {
      for (;;) {
        const listed = await this.list('--stage', '--others', '--exclude-standard');
        const nested = listed.filter((entry) => entry.endsWith('/'));

        if (nested.length === 0) {
          const submodules = listed
            .filter((entry) => GITLINK.test(entry))
            .map((entry) => entry.replace(GITLINK, ''));
          await this.run('add', '--all', '--', '.', ...submodules.map((path) => `:(exclude,literal)${path}`));
          return submodules;
        }

        for (const path of nested.map((each) => join(this.folder, each, '.git'))) {
          const aside = `${this.index}.${randomUUID()}`;
          renameSync(path, aside);
          hidden.set(path, aside);
        }
      }
    } finally {
      for (const [path, aside] of hidden) renameSync(aside, path);
    }
  }

  /** The tree of what a folder within this one holds. */
  async treeIn(path: string): Promise<string> {
    const inner = new Checkout(this.#gitDir, join(this.folder, path), `${this.index}.${randomUUID()}`);
    try {
      await inner.stage();
      return await inner.run('write-tree');
    } finally {
      rmSync(inner.index, { force: true });
    }
  }

  get #env(): Record<string, string> {
    return { GIT_DIR: this.#gitDir, GIT_WORK_TREE: this.folder, GIT_INDEX_FILE: this.index };
  }
}
